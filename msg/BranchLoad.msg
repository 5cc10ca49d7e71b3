# All that one frame showed of a branch.
uint32 id  # within that frame
uint32 blossoms
uint32 buds
float32 length  # m
