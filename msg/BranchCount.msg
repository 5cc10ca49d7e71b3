# A trunk or limb in one frame.
uint32 id  # lasts while it is in view; without odom, within this frame
uint32 blossoms
uint32 buds
geometry_msgs/Point32[] centre_line  # in the image's pixels; z is 0
