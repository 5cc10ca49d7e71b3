"""The uncertainty of a fit that is linear in its factors."""

import numpy as np
from scipy import stats

from ..arrays import Array


def with_interval(terms: Array, fitted: Array, covariance: Array, points: int) -> Array:
    """The fit at each row of `terms`, and the lower and upper ends of its 95% interval."""
    spread = np.sqrt(((terms @ covariance) * terms).sum(1))
    spread *= stats.t.ppf(0.975, points - np.count_nonzero(covariance.diagonal()))
    return terms @ fitted + np.outer([0, -1, 1], spread)
