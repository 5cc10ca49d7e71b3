# An example for ros2_control's controller_manager, with the joint of spindle.urdf. It has not run.
# The controller holds its last speed for ever: set the motor drive's own watchdog to stop.

/**/controller_manager:
  ros__parameters:
    update_rate: 100
    spindle_velocity_controller:
      type: forward_command_controller/ForwardCommandController
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster

/**/spindle_velocity_controller:
  ros__parameters:
    joints: [spindle]          # give spindle_controller the same name as spindle_joint
    interface_name: velocity
