# The counts of one frame. The branches and the unassigned add up to its detections.
std_msgs/Header header  # the image's
BranchCount[] branches
uint32 unassigned_blossoms
uint32 unassigned_buds
