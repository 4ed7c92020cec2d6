"""Local, HDFS and S3 files behind one interface."""
