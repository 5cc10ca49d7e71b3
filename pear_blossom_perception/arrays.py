"""Array types, and index arithmetic that several packages share."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# An `Array`, or a torch tensor that may be on a GPU. Naming torch's type would import it.
DeviceArray = Any


def library_of(values: DeviceArray) -> Any:
    return np if isinstance(values, np.ndarray) else sys.modules["torch"]


def on_host(values: DeviceArray) -> Array:
    return values if isinstance(values, np.ndarray) else values.cpu().numpy()


def ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Every `range(start, stop)` end to end: which range each value is from, and the values."""
    lengths = np.maximum(stops - starts, 0)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) + np.repeat(starts + lengths - lengths.cumsum(), lengths)
