"""Puts local, HDFS and S3 files behind one interface."""
