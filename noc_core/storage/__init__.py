"""What noc stores: blocks, their schemas, and the files of runs and stores."""
