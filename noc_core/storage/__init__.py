"""Files, locks and broadcasts, on local disk, HDFS and Memcached."""
