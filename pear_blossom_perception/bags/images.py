"""sensor_msgs images as BGR arrays.

cv_bridge is not used, as ROS 2's build of it cannot be imported beside NumPy 2.
"""

from typing import Any

import cv2
import numpy as np
from rosbags.image.image import ENCODINGMAP, convert_color

from ..arrays import Array
from ..detection.photos import MAX_PIXELS, decode_photo
from ..errors import InputError


def image_to_bgr(message: Any) -> Array:
    """Takes a sensor_msgs/Image. The result may be a view of the message's own data."""
    encoding, width, height, step = message.encoding, message.width, message.height, message.step
    if encoding.startswith(("mono", "8UC1", "16UC1", "32FC1")):
        raise InputError(f"'{encoding}' is a grey or depth stream, not a colour format")
    if encoding not in ENCODINGMAP:
        raise InputError(f"the encoding '{encoding}' is not a colour format that can be read")
    _, _, number, channels = ENCODINGMAP[encoding]
    dtype = np.dtype(number).newbyteorder(">" if message.is_bigendian else "<")
    planar = encoding.startswith("nv")
    rows, pixel = height * 3 // 2 if planar else height, channels * dtype.itemsize
    if min(width, height) < 4 or width * height > MAX_PIXELS:
        raise InputError(
            f"the frame is {width}x{height}, outside the limits of 4 pixels a side and "
            f"{MAX_PIXELS // 10**6} megapixels"
        )
    if (planar and height % 2) or ((planar or channels == 2) and width % 2):
        raise InputError(f"{encoding} cannot hold a frame of {width}x{height}")
    if step < width * pixel or len(message.data) < step * rows:
        raise InputError(
            f"{len(message.data)} bytes in rows of {step} are too few for "
            f"{width}x{height} {encoding}"
        )
    strides = (step, pixel, dtype.itemsize)
    pixels: Array = np.ndarray((rows, width, channels), dtype, message.data, strides=strides)
    if dtype.itemsize == 2:
        pixels = cv2.convertScaleAbs(pixels.astype(np.uint16), alpha=1 / 257)
        encoding = encoding[:-2] + "8"
    return convert_color(pixels, encoding, "bgr8")


def compressed_to_bgr(message: Any) -> Array:
    """Takes a sensor_msgs/CompressedImage, whose `format` is like `rgb8; jpeg compressed bgr8`."""
    if "compressedDepth" in message.format:
        raise InputError(f"'{message.format}' is a depth stream, not a colour format")
    # camera_info describes the sensor's own rows, so an EXIF rotation must not apply.
    pixels = decode_photo(bytes(message.data), upright=False)
    stored_as = message.format.partition("compressed")[2].strip()
    return convert_color(pixels, "rgb8", "bgr8") if stored_as.startswith("rgb") else pixels
