# More about a branch of branch_counts.
uint32 id
uint32 clusters  # of flowers
float32 range  # m from the camera, square to the row; NaN where there is no parallax
float32 length  # m, of the part in view, as it would be at that one range; NaN likewise
