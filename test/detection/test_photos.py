import io

import cv2
import numpy as np
import pytest
from PIL import Image

from pear_blossom_perception.detection.photos import decode_photo, find_photos
from pear_blossom_perception.errors import InputError


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def turned_by_exif(image):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.rotate(90, expand=True), "JPEG", quality=98, subsampling=0, exif=exif)


@pytest.mark.parametrize(
    "save",
    [
        turned_by_exif,
        lambda image: saved(image.convert("RGBA"), "PNG"),
        lambda image: saved(image.convert("CMYK"), "JPEG", quality=98),
        lambda image: saved(image, "WEBP", lossless=True),
        lambda image: cv2.imencode(".tiff", np.array(image)[..., ::-1] * np.uint16(257))[
            1
        ].tobytes(),
    ],
    ids=["exif", "alpha", "cmyk", "webp", "tiff16"],
)
def test_a_photo_as_people_save_it_gives_the_same_pixels(pear_frame, save):
    pixels = decode_photo(save(Image.fromarray(pear_frame[..., ::-1])))
    assert np.abs(pixels.astype(int) - pear_frame).mean() < 2


@pytest.mark.parametrize("kind", [".jpg", ".png"])
def test_half_a_photo_is_refused_not_counted(pear_frame, kind):
    whole = cv2.imencode(kind, pear_frame)[1].tobytes()
    with pytest.raises(InputError, match="cut short"):
        decode_photo(whole[: len(whole) // 2])


@pytest.mark.parametrize("side", [12_000, 30_000])
def test_a_huge_picture_is_refused_from_its_header(side):
    jpeg = bytearray(saved(Image.new("RGB", (8, 8)), "JPEG"))
    size_at = jpeg.index(b"\xff\xc0") + 5
    jpeg[size_at : size_at + 4] = side.to_bytes(2, "big") * 2
    with pytest.raises(InputError, match="120 megapixels"):
        decode_photo(bytes(jpeg))


def test_a_folder_gives_its_photos_once_and_no_stray_files(tmp_path):
    photos = ["IMG 1.JPG", "row 2/梨.webp"]
    for name in [*photos, "notes.txt", "._IMG 1.JPG", ".thumbs/a.jpg", "IMG 1.annotated.jpg"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_photos([tmp_path, tmp_path / photos[0]]) == [tmp_path / name for name in photos]


@pytest.mark.parametrize("upright", [True, False])
def test_a_jpeg_that_is_scrambled_inside_is_refused_and_one_with_padding_is_not(
    pear_frame, upright
):
    whole = cv2.imencode(".jpg", pear_frame)[1].tobytes()
    noise = np.random.default_rng(0).integers(0, 255, 3000, np.uint8).tobytes()
    for middle in (b"", noise):
        with pytest.raises(InputError, match="damaged"):
            decode_photo(whole[:9000] + middle + whole[12_000:], upright)
    clean = cv2.imdecode(np.frombuffer(whole, np.uint8), cv2.IMREAD_COLOR)
    for padding in (b"", b"\x55" * 9, bytes(500)):
        pixels = decode_photo(whole[:-2] + padding + whole[-2:] + padding, upright)
        assert np.abs(pixels.astype(int) - clean).max() <= 1


def test_heic_is_named():
    with pytest.raises(InputError, match="HEIC"):
        decode_photo(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(100))
