<?xml version="1.0" encoding="UTF-8"?>
<!-- Read as it is by docker-compose.yml. The test cluster adds conf/test-cluster/overrides.xml. -->
<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>default</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>100</value></property>
  <!-- A finished application master lingers for five seconds, and must not hold up the next job. -->
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.5</value></property>
  <property><name>yarn.scheduler.capacity.node-locality-delay</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments</name><value>8</value></property>
</configuration>
