<?xml version="1.0"?>
<!-- A spindle for ros2_control.yaml. Replace the mock with your motor drive's hardware plugin. -->
<robot name="thinner">
  <link name="base_link"/>
  <link name="spindle_link"/>
  <joint name="spindle" type="continuous">
    <parent link="base_link"/>
    <child link="spindle_link"/>
    <axis xyz="0 0 1"/>
    <limit effort="100" velocity="47.2"/>  <!-- 450 rpm -->
  </joint>
  <ros2_control name="spindle" type="system">
    <hardware>
      <plugin>mock_components/GenericSystem</plugin>
    </hardware>
    <joint name="spindle">
      <command_interface name="velocity"/>
      <state_interface name="velocity"/>
    </joint>
  </ros2_control>
</robot>
