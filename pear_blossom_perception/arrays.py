"""Array types, and index arithmetic that several packages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Every `range(start, stop)` end to end: which range each value is from, and the values."""
    lengths = np.maximum(stops - starts, 0)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) + np.repeat(starts + lengths - lengths.cumsum(), lengths)
