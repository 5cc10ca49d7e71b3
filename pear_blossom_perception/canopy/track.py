"""What is known of one flower that is being followed."""

import numpy as np

# `nearness` is one over range, so a step along the row moves `ray` by -step * nearness. The two
# share a Kalman filter. The fields from `views` on are for the row map and the branches to fill.
TRACK = np.dtype(
    [
        ("id", np.int64),
        ("ray", float, 2),
        ("nearness", float),
        ("ahead_var", float),
        ("shared_var", float),
        ("nearness_var", float),
        ("up_var", float),
        ("log_size", float),
        ("nearest", float),  # the nearness past which it would be too small for a flower
        ("misses", np.int64),
        ("ranged", bool),
        ("views", np.int64),
        ("missed_earlier", np.int64),
        ("first_view", np.int64),
        ("finds", np.int64, 2),
        ("place", float, 2),
        ("branch", np.int64),
        ("branch_lead", np.int64),
    ],
    align=True,
)
