"""Array types."""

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
