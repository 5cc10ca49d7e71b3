import io
import json

import numpy as np
import pytest
from PIL import Image

from pear_blossom_perception.datasets.class_names import ClassNames
from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.errors import InputError

BOXES, CLASSES = [[20, 10, 60, 50], [100, 60, 120, 80]], [0, 1]
YOLO = "1 0.2 0.3 0.2 0.4\n0 0.55 0.7 0.1 0.2\n"
NAMES = "Flower bud\nflower\n"
VOC = """<annotation verified="yes">
<filename>before renaming.jpg</filename><path>C:\\Users\\x\\before renaming.jpg</path>
<size><width>200</width><height>100</height><depth>3</depth></size>
<object><name>flower</name><difficult>0</difficult>
<bndbox><xmin>20</xmin><ymin>10</ymin><xmax>60</xmax><ymax>50</ymax></bndbox></object>
<object><name>Flower_Buds</name>
<bndbox><xmin>100.0</xmin><ymin>60</ymin><xmax>120</xmax><ymax>80</ymax></bndbox></object>
</annotation>"""


def coco(file_name):
    return json.dumps(
        {
            "images": [{"id": 1, "file_name": file_name}],
            "categories": [{"id": n, "name": s} for n, s in enumerate(["all", "blossom", "bud"])],
            "annotations": [
                {"image_id": 1, "category_id": 1, "bbox": [20, 10, 40, 40]},
                {"image_id": 1, "category_id": 2, "bbox": [100, 60, "20.0", 20]},
            ],
        }
    )


ULTRALYTICS = {
    "data.yaml": "train: images/train\nnames:\n  0: flower-bud\n  1: flower\n",
    "images/train/a.jpg": None,
    "labels/train/a.txt": YOLO,
    "labels/train.cache": b"\x93NUMPY",
}
VOC_2012 = {
    "JPEGImages/a.jpg": None,
    "SegmentationClass/a.png": None,
    "Annotations/a.xml": VOC,
    "ImageSets/Main/default.txt": "a\n",
    "labelmap.txt": "# label:color_rgb:parts:actions\n",
}
CVAT_COCO = {"images/default/a.jpg": None, "annotations/instances_default.json": coco("a.jpg")}
LAYOUTS = {
    "LabelImg YOLO": ({"a.JPG": None, "a.txt": YOLO, "classes.txt": NAMES, "._a.txt": "x"}, "."),
    "Notepad": (
        {
            "a.png": None,
            "a.txt": YOLO.replace("\n", " \r\n\r\n").encode("utf-16"),
            "classes.txt": NAMES.replace("\n", "\r\n").encode("utf-8-sig"),
            "notes.txt": "caf\xe9".encode("latin-1"),
        },
        ".",
    ),
    "Darknet": (
        {
            "obj.names": NAMES,
            "obj.data": "classes = 2\n",
            "train.txt": "data/obj_train_data/a.jpg\n",
            "obj_train_data/a.jpg": None,
            "obj_train_data/a.txt": YOLO,
        },
        "obj.data",
    ),
    "ultralytics": (ULTRALYTICS, "data.yaml"),
    "ultralytics, by its photos": (ULTRALYTICS, "images/train"),
    "ultralytics, by its labels": (ULTRALYTICS, "labels/train"),
    "outlines and scores": (
        {
            "data.yaml": "names: ['bud', 'blossom']",
            "train/images/花 1.b.jpg": None,
            "train/labels/花 1.b.txt": "1 .1 .1 .3 .2 .2 .5\n0.0 0.55 0.7 0.1 0.2 0.9",
        },
        ".",
    ),
    "LabelImg VOC": ({"a.jpg": None, "a.xml": VOC}, "."),
    "VOC with no size": ({"a.jpg": None, "a.xml": VOC.replace("h>200", "h>0")}, "."),
    "CVAT VOC": (VOC_2012, "."),
    "CVAT VOC, by its labels": (VOC_2012, "Annotations"),
    "CVAT COCO": (CVAT_COCO, "."),
    "CVAT COCO, by its file": (CVAT_COCO, "annotations/instances_default.json"),
    "Label Studio": (
        {"images/a.jpg": None, "result.json": coco("/data/upload/1/a.jpg"), "found.json": "[]"},
        ".",
    ),
}


@pytest.mark.parametrize(("files", "given"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_tools_layout_gives_the_same_labels(folder, files, given):
    (photo,) = read_labels(folder(files) / given)
    np.testing.assert_allclose(photo.labels.boxes, BOXES)
    assert photo.labels.classes.tolist() == CLASSES
    assert photo.read().shape == (100, 200, 3)


def test_six_stages_map_to_two_classes(folder):
    stages = "tip\nhalf-inch green\ntight cluster\npink\nbloom\npetal fall\n"
    lines = "".join(f"{n} 0.{n + 1} 0.5 0.1 0.2\n" for n in range(6))
    rules = [
        "tip=background",
        "1=background",
        "Tight Cluster=bud",
        "pink=bud",
        "petal_fall=unclear",
    ]
    files = {"a.jpg": None, "a.txt": lines, "classes.txt": stages}
    (photo,) = read_labels(folder(files), ClassNames(rules))
    assert photo.labels.classes.tolist() == [1, 1, 0]
    np.testing.assert_allclose(photo.labels.unclear, [[110, 40, 130, 60]])


def test_an_empty_file_is_a_photo_without_flowers_and_no_file_is_left_out(folder, caplog):
    files = {"a.jpg": None, "a.txt": YOLO, "b.jpg": None, "b.txt": "", "c.jpg": None}
    photos = read_labels(folder({**files, "classes.txt": NAMES}))
    assert [(photo.path.name, len(photo.labels.boxes)) for photo in photos] == [
        ("a.jpg", 2),
        ("b.jpg", 0),
    ]
    assert "c.jpg" in caplog.text


def test_photos_of_one_name_keep_their_own_labels_and_part(folder):
    files = {"data.yaml": "names: [bud, flower]"}
    for part, lines in (("train", 1), ("valid", 2), ("test", 3)):
        files |= {f"{part}/images/1.jpg": None, f"{part}/labels/1.txt": YOLO * lines}
    found = {p.path.parts[-3]: (p.part, len(p.labels.boxes)) for p in read_labels(folder(files))}
    assert found == {"train": (None, 2), "valid": ("val", 4), "test": ("test", 6)}


def test_a_list_of_validation_photos_is_honoured(folder):
    files = {**VOC_2012, "ImageSets/Main/val.txt": "a\r\n"}
    assert read_labels(folder(files))[0].part == "val"


def test_shares_are_of_the_photo_as_its_exif_tag_turns_it(folder):
    jpeg, exif = io.BytesIO(), Image.Exif()
    exif[274] = 6
    Image.new("RGB", (100, 200)).save(jpeg, "JPEG", exif=exif)
    files = {"a.jpg": jpeg.getvalue(), "a.txt": YOLO, "classes.txt": NAMES}
    np.testing.assert_allclose(read_labels(folder(files))[0].labels.boxes, BOXES)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": YOLO + "0 0,5 0,5 0,1 0,1"}, "a.txt: line 3: .*decimal points"),
        ({"a.txt": "\n0 50 50 10 10"}, "a.txt: line 2: .*shares of the photo's size"),
        ({"a.txt": "0 0.5 0.5 0.1"}, "a.txt: line 1: a line holds"),
        ({"a.txt": "0 0.5 0.5 nan 0.1"}, "a.txt: line 1: the box has no area"),
        ({"a.txt": "2 0.5 0.5 0.1 0.1"}, "a.txt: line 1: class '2' .*--class '2=blossom'"),
        ({"a.txt": YOLO, "b.txt": YOLO}, "b.txt: no photo is named b"),
        ({"a.txt": YOLO, "a.png": None}, "a.txt: it could mean .*a.jpg or .*a.png"),
        ({"a.txt": YOLO, "obj.names": "flower\nbud"}, "list different classes"),
        ({"a.txt": YOLO, "a.xml": VOC}, "a.xml: a.jpg is also labelled in .*a.txt"),
        ({"a.txt": ""}, "no flower is labelled"),
        ({"a.xml": VOC[:-20]}, "a.xml: not XML: .*line 7"),
        ({"a.xml": VOC.replace("Flower_Buds", "leaf")}, "a.xml: line 6: class 'leaf'"),
        ({"a.xml": VOC.replace("100.0", "1e")}, "a.xml: line 7: bndbox/xmin is '1e'"),
        ({"a.xml": VOC.replace(">60</xmax", ">9</xmax")}, "a.xml: line 4: the box has no area"),
        ({"a.xml": VOC.replace("h>200", "h>100").replace("t>100", "t>200")}, "EXIF rotation"),
        ({"a.json": '{\n"annotations": ['}, "a.json: not JSON: .*line 2"),
        ({}, "no COCO, YOLO or Pascal VOC labels"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(folder, files, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(folder({"a.jpg": None, "classes.txt": NAMES, **files}))
