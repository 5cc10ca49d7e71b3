# The robot. Copy this file, fill it in, and pass it as config:=FILE.
# docs/reference.md lists every parameter with its limits.

/**/detector:
  ros__parameters:
    model: yolov7e-lite        # a shipped model, or the path of one from `pear-blossom train`
    camera_side: left          # a wrong side is reported, and nothing is thinned
    camera_roll_deg: 0         # 90, 180 or 270: the clockwise turn that makes the picture upright
    camera_distance_m: 1.2     # from the camera to the line of trunks
    camera_height_m: 1.25
    reach_past_trunks_m: 0.7   # flowers further behind the trunks are not counted
    field_of_view_deg: 67.0    # across the longer side; used only without camera_info

/**/spindle_controller:
  ros__parameters:
    # Without these two and a calibration, it gives recommended_rpm but arms only in manual mode.
    # target_flowers_per_metre: 150.0   # blossoms and buds to keep, at the heights in view
    # camera_lead_m: 2.0                # how far the camera is ahead of the spindle
    # `pear-blossom calibrate --config FILE` adds the dose curve and the visibility to a copy.

    visibility: 1.0            # camera count over hand count; 1 errs towards removing too few
    max_removal: 0.5           # never remove more than this share
    tree_spacing_m: 1.0        # load is averaged over this length
    strike_width_m: 0.6        # the length of row that the strings strike at once
    ramp_time_s: 0.5           # how long the spindle takes between rest and max_rpm
    min_rpm: 150.0             # where less is called for, the spindle stops
    max_rpm: 450.0
    spindle_joint: ""          # its name in joint_states, to stop on a stall or overspeed
    emergency_stop_timeout_s: 0.0  # if that topic repeats: stop when it is silent this long

/**/spindle_drive:
  ros__parameters:
    max_rpm: 450.0             # a second limit, in a process of its own
    reverse: false             # true sends negative speeds
