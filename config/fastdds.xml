<?xml version="1.0" encoding="UTF-8"?>
<!-- For processes that send camera frames. It names no network transport, so ROS's own stay
     as they are, with any limit to localhost. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <!-- A sender's shared memory is 512 KiB by default. A frame overruns that, and is sent again or lost. -->
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>frames</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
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
</profiles>
