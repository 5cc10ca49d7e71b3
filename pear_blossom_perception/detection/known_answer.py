"""A small picture and the maps that a model must give for it, on any runtime."""

import base64

import cv2
import numpy as np
from pydantic import BaseModel

from ..arrays import Array, on_host
from ..errors import InputError
from .maps import Network
from .photos import decode_photo

# The largest mean error in any one map. INT8 is off by about 0.15, and swapped colours by 0.9.
_TOLERANCE = 0.5
_CERTAIN = 8.0  # beyond this, one logit means the same as another


class KnownAnswer(BaseModel):
    """Both fields are base64: a PNG file, and little-endian FP16 maps."""

    picture: str
    maps: str

    @classmethod
    def record(cls, network: Network, picture: Array) -> "KnownAnswer":
        png = cv2.imencode(".png", picture)[1].tobytes()
        maps = on_host(network(picture)).astype("<f2").tobytes()
        return cls(picture=base64.b64encode(png).decode(), maps=base64.b64encode(maps).decode())

    @property
    def pixels(self) -> Array:
        return decode_photo(base64.b64decode(self.picture))

    def check(self, network: Network) -> None:
        found = on_host(network(self.pixels))
        known = np.frombuffer(base64.b64decode(self.maps), "<f2")
        error = np.inf
        if known.size == found.size:
            both = np.clip([found, known.reshape(found.shape)], -_CERTAIN, _CERTAIN)
            error = np.abs(both[0] - both[1]).mean((1, 2)).max()
        if not error <= _TOLERANCE:
            raise InputError(
                f"failed its known-answer check (off by {error:.2f}, where {_TOLERANCE} is allowed)"
            )
