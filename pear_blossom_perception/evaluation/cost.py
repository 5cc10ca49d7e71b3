"""What a model costs to run."""

import time
from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..detection.model_file import Model
from ..detection.openvino_runtime import convolution_flops

_SIDE = 640
_RUNS = 9


def cost(model: Model, network: Callable[[Array], Array]) -> dict[str, float | None]:
    """For one pass over 640x640 pixels, as is usual for detectors."""
    picture = np.random.default_rng(0).integers(256, size=(_SIDE, _SIDE, 3), dtype=np.uint8)
    seconds = []
    for _ in range(_RUNS):
        started = time.perf_counter()
        network(picture)
        seconds.append(time.perf_counter() - started)
    return {
        "parameters": model.info.parameters,
        "GFLOP_at_640": round(convolution_flops(model.graph, picture.shape) / 1e9, 2),
        "network_ms_at_640": round(1000 * float(np.median(seconds)), 2),
    }
