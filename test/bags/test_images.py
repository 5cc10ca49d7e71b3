import subprocess
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from pear_blossom_perception.bags.images import compressed_to_bgr, image_to_bgr
from pear_blossom_perception.errors import InputError

BAYER = [f"bayer_{order}" for order in ("rggb", "bggr", "gbrg", "grbg")]
PLAIN = ["bgr", "rgb", "bgra", "rgba"]
ENCODINGS = [name + bits for name in PLAIN + BAYER for bits in ("8", "16")]
CV_BRIDGE = """
import sys, cv_bridge, sensor_msgs.msg
encoding, width, height, step, big = sys.argv[1], *map(int, sys.argv[2:])
message = sensor_msgs.msg.Image(encoding=encoding, width=width, height=height, step=step)
message.is_bigendian, message.data = big, sys.stdin.buffer.read()
sys.stdout.buffer.write(cv_bridge.CvBridge().imgmsg_to_cv2(message, "bgr8").tobytes())
"""


@pytest.fixture(scope="module")
def picture(pear_frame):
    return cv2.GaussianBlur(pear_frame[200:296, 260:388], (0, 0), 2)


def encoded(picture, encoding, padding=0, big_endian=False):
    """A message made from each encoding's definition."""
    height, width = picture.shape[:2]
    planes = dict(zip("bgr", picture.transpose(2, 0, 1), strict=True))
    planes["a"] = np.full((height, width), 255, np.uint8)
    if "y" in encoding[:2] or encoding == "nv12":
        luma, u, v = np.split(
            cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).ravel(),
            [height * width, height * width * 5 // 4],
        )
        luma, chroma = luma.reshape(height, width), np.stack([u, v], 1).reshape(-1, width)
    name = encoding.rstrip("168")
    if encoding == "nv12":
        pixels = np.vstack([luma, chroma])
    elif encoding in ("yuv422", "uyvy"):
        pixels = np.dstack([chroma.repeat(2, 0), luma])
    elif encoding in ("yuv422_yuy2", "yuyv"):
        pixels = np.dstack([luma, chroma.repeat(2, 0)])
    elif name in BAYER:
        pixels = np.empty((height, width), np.uint8)
        for (row, column), colour in zip(np.ndindex(2, 2), name[-4:], strict=True):
            pixels[row::2, column::2] = planes[colour][row::2, column::2]
    else:
        pixels = np.dstack([planes[colour] for colour in name])
    if encoding.endswith("16"):
        pixels = (pixels * np.uint16(256) + 128).astype(">u2" if big_endian else "<u2")
    rows = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    return SimpleNamespace(
        encoding=encoding,
        width=width,
        height=height,
        step=rows.shape[1],
        is_bigendian=big_endian,
        data=rows.tobytes(),
    )


@pytest.mark.parametrize("encoding", [*ENCODINGS, "yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12"])
@pytest.mark.parametrize(("padding", "big_endian"), [(0, False), (10, True)])
def test_each_encoding_gives_the_picture_back(picture, encoding, padding, big_endian):
    pixels = image_to_bgr(encoded(picture, encoding, padding, big_endian))
    assert pixels.dtype == np.uint8
    assert np.abs(pixels.astype(int) - picture).mean() < 1.5


@pytest.mark.parametrize("encoding", [*ENCODINGS, "yuv422"])
def test_pixels_equal_those_of_a_real_cv_bridge(picture, encoding, absent):
    message = encoded(picture, encoding)
    fields = [encoding, message.width, message.height, message.step, 0]
    command = ["/usr/bin/python3", "-c", CV_BRIDGE, *map(str, fields)]
    done = subprocess.run(command, input=message.data, capture_output=True)
    if b"ImportError" in done.stderr or b"ModuleNotFoundError" in done.stderr:
        absent("the system's Python has no cv_bridge")
    expected = np.frombuffer(done.stdout, np.uint8).reshape(picture.shape)
    assert np.abs(image_to_bgr(message).astype(int) - expected).max() <= 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"encoding": "mono8"}, "not a colour format"),
        ({"encoding": "16UC1"}, "not a colour format"),
        ({"data": b"123"}, "3 bytes .* too few"),
        ({"step": 0}, "too few"),
        ({"width": 0}, "the frame is 0x96"),
        ({"encoding": "yuyv", "width": 127}, "cannot hold"),
    ],
)
def test_a_bad_frame_is_refused_with_the_cause(picture, changes, cause):
    with pytest.raises(InputError, match=cause):
        image_to_bgr(SimpleNamespace(**vars(encoded(picture, "bgr8")) | changes))


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("", 1),
        ("jpeg", 1),
        ("rgb8", 1),
        ("rgb8; jpeg compressed bgr8", 1),
        ("rgb8; jpeg compressed rgb8", -1),
    ],
)
def test_the_last_word_of_a_compressed_format_gives_the_channel_order(picture, text, order):
    message = SimpleNamespace(format=text, data=cv2.imencode(".jpg", picture[..., ::order])[1])
    assert np.abs(compressed_to_bgr(message).astype(int) - picture).mean() < 2


def test_a_grey_jpeg_stream_is_refused_whatever_its_format_says(picture):
    message = SimpleNamespace(format="jpeg", data=cv2.imencode(".jpg", picture[..., 1])[1])
    with pytest.raises(InputError, match="grey"):
        compressed_to_bgr(message)


@pytest.mark.parametrize(
    "encoding", ["rgb8", "bgra8", "rgb16", "uyvy", "yuyv", "nv12", *(f"{n}8" for n in BAYER)]
)
def test_each_encoding_gives_the_counts_of_bgr8(detector, orchard_photo, encoding):
    frame = orchard_photo[500:1500, 700:1900]
    found, expected = (
        len(detector.detect(image_to_bgr(encoded(frame, name, 6, True))).flowers)
        for name in (encoding, "bgr8")
    )
    # A mosaic has a third of the samples, so its picture is softer.
    assert found == pytest.approx(expected, rel=0.1 if "bayer" in encoding else 0.05)
    assert expected > 80


@pytest.mark.parametrize("encoding", ["rgb16", "bgra16", "bayer_rggb16"])
def test_full_white_in_16_bits_stays_white(picture, encoding):
    message = encoded(picture, encoding)
    message.data = b"\xff" * len(message.data)
    assert (image_to_bgr(message) == 255).all()


@pytest.mark.parametrize("encoding", ["bgr8", "bayer_rggb8", "bayer_gbrg16"])
def test_odd_sizes_are_read(picture, encoding):
    odd = picture[:95, :127]
    assert np.abs(image_to_bgr(encoded(odd, encoding)).astype(int) - odd).mean() < 1.5
