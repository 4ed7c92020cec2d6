<?xml version="1.0" encoding="UTF-8"?>
<!-- Read as it is by docker-compose.yml. The test cluster adds conf/test-cluster/overrides.xml. -->
<configuration>
  <property><name>dfs.namenode.http-address</name><value>namenode:9870</value></property>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>dfs.namenode.safemode.extension</name><value>0</value></property>
  <!-- Containers have no stable reverse names. -->
  <property><name>dfs.namenode.datanode.registration.ip-hostname-check</name><value>false</value></property>
  <!-- Closing a file waits for its last block to be reported; the default first wait is 400 ms. -->
  <property><name>dfs.client.block.write.locateFollowingBlock.initial.delay.ms</name><value>20</value></property>
  <property><name>dfs.client.block.write.locateFollowingBlock.retries</name><value>12</value></property>
</configuration>
