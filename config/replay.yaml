# What replay.launch.py sets over your own parameter file.

/**/detector:
  ros__parameters:
    use_sim_time: true

/**/spindle_controller:
  ros__parameters:
    use_sim_time: true
    spindle_joint: ""              # the real spindle's feedback and button are not replayed
    emergency_stop_timeout_s: 0.0
