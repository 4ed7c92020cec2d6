<?xml version="1.0" encoding="UTF-8"?>
<!-- Read as it is by docker-compose.yml. The test cluster adds conf/test-cluster/overrides.xml. -->
<configuration>
  <property><name>fs.defaultFS</name><value>hdfs://namenode:8020</value></property>
  <property><name>hadoop.tmp.dir</name><value>/data</value></property>
</configuration>
