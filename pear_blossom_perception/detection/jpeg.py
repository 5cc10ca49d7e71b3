"""JPEG files that are damaged inside, which OpenCV would decode to a scrambled picture."""

import re

import simplejpeg

from ..arrays import Array
from ..errors import InputError

_SLACK_BYTES = 32  # webcams leave a few over


def decode_jpeg(content: bytes, thumbnail: bool = False) -> Array:
    """BGR pixels as they are stored. A `thumbnail` is quicker, and finds the same damage."""
    options = {"min_height": 1, "min_width": 1, "min_factor": 8} if thumbnail else {}
    try:
        try:
            return simplejpeg.decode_jpeg(content, "BGR", **options)
        except ValueError as complaint:
            if _is_damage(str(complaint), content):
                raise
            return simplejpeg.decode_jpeg(content, "BGR", strict=False, **options)
    except ValueError:
        raise InputError("the picture is damaged or cut short") from None


def _is_damage(complaint: str, content: bytes) -> bool:
    """Damage makes the decoder lose its place, so that it ends too early or too late."""
    if over := re.search(r"(\d+) extraneous bytes before marker 0xd[0-79]", complaint):
        end = content.rfind(b"\xff\xd9")
        return int(over[1]) > _SLACK_BYTES and any(content[end - int(over[1]) : end])
    return bool(re.search("remature end|bad Huffman|instead of RST", complaint))
