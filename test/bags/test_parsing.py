import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo

from pear_blossom_perception.bags.parsing import lens_of

K = np.array([[900.0, 0, 650], [0, 910, 530], [0, 0, 1]])
RAYS = np.random.default_rng(0).uniform(-0.5, 0.5, (20, 2))


def info(model, coefficients):
    projection = [800.0, 0, 640, 0, 0, 800, 540, 0, 0, 0, 1, 0]
    return CameraInfo(
        width=1280,
        height=1080,
        k=K.ravel(),
        p=np.array(projection),
        d=coefficients,
        distortion_model=model,
    )


@pytest.mark.parametrize(
    ("model", "coefficients"),
    [
        ("", []),
        ("plumb_bob", [-0.2, 0.05, 0.001, 0.002, 0.0]),
        ("rational_polynomial", [0.3, 0.05, 0.0, 0.0, 0.0, 0.5, 0.1, 0.0]),
        ("equidistant", [0.02, -0.01, 0.0, 0.0]),
    ],
)
def test_pixels_go_back_to_the_rays_that_made_them(model, coefficients):
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    points, still = np.column_stack([RAYS, np.ones(20)])[:, None], np.zeros(3)
    pixels = project(points, still, still, K, np.array(coefficients or [0.0] * 4))[0][:, 0]
    np.testing.assert_allclose(lens_of(info(model, coefficients)).rays(pixels), RAYS, atol=1e-4)


def test_a_rectified_picture_is_not_corrected_again():
    lens = lens_of(info("plumb_bob", [-0.2, 0.05, 0.0, 0.0, 0.0]), rectified=True)
    np.testing.assert_allclose(lens.rays(800 * RAYS + [640, 540]), RAYS)


@pytest.mark.parametrize("matrix", [np.zeros(9), np.eye(3).ravel(), np.full(9, np.nan)])
def test_an_uncalibrated_camera_has_no_lens(matrix):
    assert lens_of(CameraInfo(width=1280, height=1080, k=matrix)) is None
