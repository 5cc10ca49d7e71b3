import json
import os
from pathlib import Path

import numpy as np
import pytest

from pear_blossom_perception.cli.main import main
from pear_blossom_perception.detection.detector import Detector
from pear_blossom_perception.detection.model_file import load_model
from pear_blossom_perception.detection.photos import read_photo, write_photo
from pear_blossom_perception.detection.runtimes import open_runtime
from pear_blossom_perception.nodes.isolation import isolated_environment
from pear_blossom_perception.simulation.camera import RowCamera
from pear_blossom_perception.simulation.settings import RowSettings

os.environ.update(isolated_environment())


def pytest_addoption(parser):
    parser.addoption("--data", default="../shared/data", help="the folder of labelled photos")


@pytest.fixture(scope="session")
def absent():
    """Skips a test whose reference is missing, except in CI, where that fails it."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def data(request, absent):
    folder = Path(request.config.getoption("--data")).resolve()
    if not (folder / "apple/val.json").exists():
        absent(f"no labelled photos in {folder}; name them with `make test DATA=...`")
    return folder


@pytest.fixture(scope="session")
def orchard_photo(data):
    """A 2560x1920 validation photo of trees in full bloom."""
    return read_photo(data / "apple/images/20190426_35_1.jpg")


@pytest.fixture(params=["yolov7e-lite", "yolov7e", "yolov5s-shuffle-ghost"])
def model_name(request):
    return request.param


@pytest.fixture(scope="session")
def model():
    return load_model()


@pytest.fixture(scope="session")
def detector(model):
    return Detector.of(model, open_runtime(model, "openvino"))


@pytest.fixture(scope="session")
def row_camera():
    return RowCamera(RowSettings(seed=3))


@pytest.fixture(scope="session")
def pear_frame(row_camera):
    """640x480, cut from a simulated tree."""
    return row_camera.frame(1.5)[380:860, 320:960].copy()


@pytest.fixture(scope="session")
def simulated_bag(tmp_path_factory):
    """Three trees at 1.51 m/s and 8 Hz: 35 frames."""
    folder = tmp_path_factory.mktemp("bags") / "simulated"
    options = ["--trees", "3", "--speed", "1.51", "--rate", "8", "--seed", "4"]
    assert main(["simulate", "--out", str(folder), *options]) == 0
    return folder


@pytest.fixture
def coco_file(tmp_path, row_camera):
    """Labels for one simulated photo, with its classes numbered the other way round."""
    frame, labels = row_camera.labelled_frame(1.5)
    write_photo(tmp_path / "images/tree.png", frame)
    sized = np.hstack([labels.boxes[:, :2], labels.boxes[:, 2:] - labels.boxes[:, :2]])
    coco = {
        "images": [{"id": 7, "file_name": "images/tree.png", "width": 1280, "height": 1080}],
        "categories": [{"id": 0, "name": "Bud"}, {"id": 1, "name": "blossom"}],
        "annotations": [
            {"image_id": 7, "category_id": 1 - kind, "bbox": box}
            for box, kind in zip(sized.tolist(), labels.classes.tolist(), strict=True)
        ],
    }
    (tmp_path / "labels.json").write_text(json.dumps(coco))
    return tmp_path / "labels.json"
