"""Each kind of bag, whole and cut short."""

import shutil
import sqlite3
from dataclasses import fields

import cv2
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from pear_blossom_perception.bags import messages
from pear_blossom_perception.bags.recording import Frame, open_recording
from pear_blossom_perception.bags.topics import choose_topics
from pear_blossom_perception.bags.types import serialised, typestore
from pear_blossom_perception.canopy.lens import Lens
from pear_blossom_perception.canopy.odometer import Pose
from pear_blossom_perception.errors import InputError

LENS, COUNT = Lens(320, 240, 300, 300, 160, 120), 24
MCAP, SQLITE = rosbag2.StoragePlugin.MCAP, rosbag2.StoragePlugin.SQLITE3


def pixels(number):
    return np.random.default_rng(number).integers(256, size=(240, 320, 3), dtype=np.uint8)


def drive(numbers):
    for number in numbers:
        header = messages.header_at(stamp := 100 + number / 10, "camera")
        yield "/odom", stamp, messages.odometry_message(Pose(stamp, number, 0, 0))
        yield "/cam/camera_info", stamp + 0.01, messages.camera_info_message(header, LENS)
        yield "/cam/image_raw", stamp + 0.02, messages.image_message(header, pixels(number))


def write_ros2(folder, storage, compression="NONE", numbers=range(COUNT)):
    writer = rosbag2.Writer(folder, version=9, storage_plugin=storage)
    writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        known = {}
        for topic, logged, message in drive(numbers):
            if topic not in known:
                known[topic] = writer.add_connection(
                    topic, message.__msgtype__, typestore=typestore()
                )
            writer.write(known[topic], round(logged * 1e9), serialised(message))
    return next(path for path in folder.iterdir() if path.suffix != ".yaml")


def write_ros1(path, compression=None):
    store, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path)

    def converted(message):
        if not hasattr(message, "__msgtype__"):
            return message
        kind = store.types[message.__msgtype__]
        names = [field.name for field in fields(kind) if field.name != "__msgtype__"]
        return kind(**{name: converted(getattr(message, name.lower(), 0)) for name in names})

    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    with writer:
        known = {}
        for topic, logged, message in drive(range(COUNT)):
            if topic not in known:
                known[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
            data = store.serialize_ros1(converted(message), message.__msgtype__)
            writer.write(known[topic], round(logged * 1e9), data)
    return path


def frames_in(path):
    """Checks all that the recording gives. Gives its number of frames, and the files cut short."""
    recording = open_recording(path, {})
    values = [value for _, value in recording.events()]
    frames = [value for value in values if isinstance(value, Frame)]
    for number, frame in enumerate(frames):
        pose, lens, _ = values[3 * number : 3 * number + 3]
        assert (pose.x, frame.stamp, lens.fx) == pytest.approx((number, 100 + number / 10, 300))
        np.testing.assert_array_equal(frame.pixels(), pixels(number))
    assert recording.frames == len(frames)
    return len(frames), recording.cut_short()


WRITERS = {
    "mcap": lambda folder: write_ros2(folder, MCAP),
    "mcap-chunks": lambda folder: write_ros2(folder, MCAP, "STORAGE"),
    "mcap-file": lambda folder: write_ros2(folder, MCAP, "FILE"),
    "sqlite": lambda folder: write_ros2(folder, SQLITE),
    "sqlite-messages": lambda folder: write_ros2(folder, SQLITE, "MESSAGE"),
    "sqlite-file": lambda folder: write_ros2(folder, SQLITE, "FILE"),
    "ros1": lambda folder: folder.mkdir() or write_ros1(folder / "a.bag"),
    "ros1-lz4": lambda folder: folder.mkdir() or write_ros1(folder / "a.bag", "LZ4"),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_a_bag_is_read_by_its_folder_or_file_and_cut_short_gives_what_it_holds(tmp_path, write):
    name = write(tmp_path / "bag").name
    file = (folder := (tmp_path / "bag").rename(tmp_path / "row #4 100%")) / name
    assert frames_in(folder) == frames_in(file) == (COUNT, [])
    (folder / "metadata.yaml").unlink(missing_ok=True)
    content = file.read_bytes()
    for ending in (b"", bytes(8192)):
        file.write_bytes(content[: len(content) * 2 // 3] + ending)
        count, cut_short = frames_in(folder)
        assert COUNT // 3 < count < COUNT
        assert cut_short


def test_the_parts_of_a_split_bag_come_in_order(tmp_path):
    (tmp_path / "bag").mkdir()
    for part in range(12):
        file = write_ros2(tmp_path / str(part), MCAP, numbers=[2 * part, 2 * part + 1])
        file.rename(tmp_path / f"bag/bag_{part}.mcap")
    (tmp_path / "bag/bag_12.mcap").touch()
    assert frames_in(tmp_path / "bag") == (COUNT, ["bag_12.mcap"])


def test_messages_left_in_the_write_ahead_log_are_read(tmp_path):
    database = sqlite3.connect(write_ros2(tmp_path / "bag", SQLITE, numbers=[0]))
    database.execute("PRAGMA journal_mode = WAL")
    for number, (_, logged, message) in enumerate(drive([1]), 1):
        row = number, round(logged * 1e9), serialised(message)
        database.execute("INSERT INTO messages (topic_id, timestamp, data) VALUES (?, ?, ?)", row)
    database.commit()
    shutil.copytree(tmp_path / "bag", tmp_path / "crashed")
    assert frames_in(tmp_path / "crashed") == (2, [])


def test_a_video_gives_frames_at_its_own_rate(tmp_path):
    video = cv2.VideoWriter(
        str(tmp_path / "a.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 20, (320, 240)
    )
    for level in (40, 120, 200):
        video.write(np.full((240, 320, 3), level, np.uint8))
    video.release()
    frames = [frame for _, frame in open_recording(tmp_path / "a.mp4", {}).events()]
    assert [frame.stamp for frame in frames] == pytest.approx([0, 0.05, 0.1])
    assert [frame.pixels().mean() for frame in frames] == pytest.approx([40, 120, 200], abs=5)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.mcap", "no message"),
        ("a.db3", "no message"),
        ("a.bag", "no message"),
        ("a.zip", "not a bag"),
    ],
)
def test_a_file_of_noise_is_refused(tmp_path, name, cause):
    (tmp_path / name).write_bytes(pixels(0).tobytes())
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        open_recording(tmp_path / name, {})


def listed(*topics):
    kinds = {
        "compressed": "sensor_msgs/msg/CompressedImage",
        "camera_info": "sensor_msgs/msg/CameraInfo",
        "odom": "nav_msgs/msg/Odometry",
        "spindle_command": "pear_blossom_perception/msg/SpindleCommand",
    }
    return {t: (kinds.get(t.rpartition("/")[2], "sensor_msgs/msg/Image"), 9) for t in topics}


def test_topics_are_found_beside_the_camera():
    side = (
        "cam/image_raw",
        "cam/image_raw/compressed",
        "cam/camera_info",
        "annotated_image",
        "spindle_command",
    )
    topics = listed(
        "/odom", "/depth/image", *(f"/{s}/{t}" for s in ("left", "right") for t in side)
    )
    with pytest.raises(InputError, match=r"(?s)left/cam/image_raw and /right.*--camera.*/odom: 9"):
        choose_topics(topics, {})
    assert choose_topics(topics, {"camera": "right/cam/image_raw"}) == {
        "camera": "/right/cam/image_raw",
        "odom": "/odom",
        "camera_info": "/right/cam/camera_info",
        "commands": "/right/spindle_command",
    }


@pytest.mark.parametrize(
    ("topics", "named", "cause"),
    [
        (["/odom"], {}, "no camera; name one with --camera"),
        (["/image", "/a/odom", "/b/odom"], {}, "name one with --odom"),
        (["/image", "/odom"], {"odom": "/image"}, "is not a nav_msgs/msg/Odometry topic"),
    ],
)
def test_a_choice_that_cannot_be_made_lists_the_bag(topics, named, cause):
    with pytest.raises(InputError, match=f"{cause}. The bag has:"):
        choose_topics(listed(*topics), named)
