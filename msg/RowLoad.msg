# The stretches in view. A later report with the same row and index replaces the earlier one.
# A stretch that is never reported was not seen.
std_msgs/Header header  # the image's stamp, and odometry's frame
uint32 row  # rises at each turn, and at each break in odometry
float32[] band_edges  # m over the ground, from the lowest height in view to the highest
RowStretch[] stretches
