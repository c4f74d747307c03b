<?xml version="1.0" encoding="UTF-8"?>
<!-- For the two ends of the relay. Fast DDS's usual datagram fills dozens of packets and is lost with any one of
     them, while the rest clog the kernel's reassembly buffer. These fill one packet each. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <data_writer profile_name="one_packet" is_default_profile="true">
    <historyMemoryPolicy>PREALLOCATED_WITH_REALLOC</historyMemoryPolicy>
    <propertiesPolicy>
      <properties>
        <property><name>fastdds.max_message_size</name><value>1400</value></property>
      </properties>
    </propertiesPolicy>
  </data_writer>
</profiles>
