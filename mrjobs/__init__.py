"""The MapReduce jobs, and how they are launched."""
