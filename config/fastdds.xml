<?xml version="1.0" encoding="UTF-8"?>
<!-- For a process that publishes camera frames. Fast DDS's own shared memory holds 512 KiB, so a
     frame overruns it, and is sent again or lost. This adds room for a 4K frame. It names no network
     transport, so ROS's own stay as they are, with any limit to localhost. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>frames</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
      <port_queue_capacity>2048</port_queue_capacity>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="frames" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>frames</transport_id>
      </userTransports>
    </rtps>
  </participant>
  <data_reader profile_name="prompt" is_default_profile="true">
    <times>
      <heartbeatResponseDelay><sec>0</sec><nanosec>0</nanosec></heartbeatResponseDelay>
    </times>
  </data_reader>
</profiles>
