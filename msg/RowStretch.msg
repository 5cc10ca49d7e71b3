# A short stretch of the row.
int64 index  # along the row
geometry_msgs/Point position  # where the vehicle stands when the camera faces the stretch's middle
float64 length  # m
bool seen  # if false, the counts mean nothing: unseen is not zero
float32[] blossoms  # in each band of height; a flower that was seldom found counts in part
float32[] buds
BranchLoad[] branches  # those with flowers in this stretch
