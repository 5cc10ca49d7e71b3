# The simulated machine. These figures describe no real spindle: never use them on a crop.

/**/detector:
  ros__parameters:
    runtime: openvino          # so that the demo needs no GPU software, and waits for no engine

/**/spindle_controller:
  ros__parameters:
    target_flowers_per_metre: 180.0
    visibility: 1.0            # the share that the camera counts falls from this on a bare tree
    crowded_visibility: 0.72   #   to this,
    crowded_count_per_metre: 420.0  # where it counts this many
    max_removal: 0.7
    camera_lead_m: 2.0
    min_rpm: 50.0
    max_rpm: 450.0
    trial_rpm: 240.0           # at this rpm
    trial_speed_m_s: 1.0       #   and this ground speed,
    trial_removal: 0.4         #   the simulated spindle removes this share

/**/demo_vehicle:
  ros__parameters:
    seed: 3                    # chooses the row
    trees: 12
    speed_m_s: 1.0
    frame_rate_hz: 10.0
    camera_lead_m: 2.0         # the same as the controller's
