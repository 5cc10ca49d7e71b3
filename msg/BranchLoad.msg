# All of a branch that has been seen so far. A later report with this id replaces the earlier one.
uint32 id  # as in branch_counts
uint32 blossoms
uint32 buds
float32 length  # m; a mean over the frames that showed it
