import csv
import html
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from pear_blossom_perception.bags import messages
from pear_blossom_perception.bags.bag import Bag
from pear_blossom_perception.bags.parsing import seconds
from pear_blossom_perception.bags.types import new
from pear_blossom_perception.bags.writing import BagWriter
from pear_blossom_perception.thinning.controller import Command, State

DEMO = ("--config", Path(__file__).parents[2] / "config/demo.yaml")
CAMERA = "/camera/image_raw/compressed"


@pytest.fixture
def replay(cli, tmp_path):
    def run(bag, *options, out="out"):
        status, _, errors = cli("replay", bag, "--out", tmp_path / out, *options)
        assert status == 0, errors
        return json.loads((tmp_path / out / "summary.json").read_text())

    return run


@pytest.fixture
def edited(simulated_bag, tmp_path):
    """A copy of the bag, where `edit` turns each topic and message into any number of them."""

    def write(edit):
        bag = Bag(simulated_bag)
        with BagWriter(tmp_path / "edited") as writer:
            for record in bag.records(bag.topics):
                for topic, message in edit(record.topic, bag.message_of(record)):
                    writer.add(topic, record.logged_s, message)
        return tmp_path / "edited"

    return write


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_a_simulated_drive_is_counted_thinned_and_written_alike_each_time(
    replay, simulated_bag, tmp_path
):
    options = (*DEMO, "--hand-counts", simulated_bag / "truth.csv")
    summary, out = replay(simulated_bag, *options), tmp_path / "out"
    assert (summary["frames"], summary["faults"], summary["notes"]) == (35, 0, [])
    assert 0.55 < summary["hand_counts"]["visibility"] < 0.95
    assert summary["hand_counts"]["count_error"] < 0.15
    stretches, branches = table(out / "stretches.csv"), table(out / "branches.csv")
    assert sum(float(s["buds"] or 0) for s in stretches) == pytest.approx(summary["buds"], abs=1)
    assert 150 < max(float(s["rpm"] or 0) for s in stretches) <= 450
    assert len({branch["id"] for branch in branches}) == len(branches) == summary["branches"]

    assert replay(simulated_bag, *options, "--video", "--write-bag", out="again") == summary
    for name in ("frames.csv", "stretches.csv", "branches.csv"):
        assert (out / name).read_bytes() == (tmp_path / "again" / name).read_bytes()
    video = cv2.VideoCapture(str(tmp_path / "again/annotated.mp4"))
    assert (video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)) == (35, 8)
    # This reader knows only the definitions that the bag itself carries, as Foxglove does.
    with AnyReader([tmp_path / "again/replay"]) as bag:
        last = {c.topic: bag.deserialize(data, c.msgtype) for c, _, data in bag.messages()}
    assert all(topic.startswith("/replay/") for topic in last)
    assert len(last["/replay/detections"].detections) == sum(
        int(table(out / "frames.csv")[-1][n]) for n in ("blossoms", "buds")
    )
    assert last["/replay/row_load"].stretches


def test_uncalibrated_it_recommends_and_a_lower_target_asks_for_more(
    replay, simulated_bag, tmp_path
):
    means = []
    for target in (120, 60):
        (config := tmp_path / "a.yaml").write_text(
            f"/**:\n  ros__parameters:\n    target_flowers_per_metre: {target}\n"
        )
        assert (
            "only recommended_rpm"
            in replay(simulated_bag, "--config", config, "--every", 2, out=str(target))["notes"][0]
        )
        stretches = table(tmp_path / f"{target}/stretches.csv")
        assert not any(float(s["rpm"] or 0) for s in stretches)
        means.append(np.mean([float(s["recommended_rpm"] or 0) for s in stretches]))
    assert 0 < means[0] < means[1]


def test_without_odometry_or_camera_info_it_counts_frames_or_takes_a_speed(
    replay, edited, simulated_bag
):
    bag = edited(lambda topic, message: [(topic, message)] * (topic == CAMERA))
    alone = replay(bag, "--every", 5)
    assert (alone["frames"], alone["blossoms"]) == (7, None)
    assert alone["blossoms_per_frame"] > 20
    assert "--speed" in alone["notes"][-1]
    whole = replay(simulated_bag, out="whole")
    assert replay(bag, "--speed", 1.51, out="paced")["blossoms"] == pytest.approx(
        whole["blossoms"], rel=0.15
    )


def test_faults_bad_frames_gps_and_the_robots_commands_are_reported(replay, edited, tmp_path):
    def edit(topic, message):
        since = seconds(message.header) - 1.7e9
        if topic == CAMERA and 1 < since < 1.2:
            message.data = message.data[:40]
        elif topic == CAMERA and since > 3:
            message = messages.jpeg_message(message.header, np.zeros((1080, 1280, 3), np.uint8))
        yield topic, message
        if topic == "/odom":
            status = new("sensor_msgs/NavSatStatus", status=0, service=1)
            place = {"latitude": 52 + since * 1e-5, "longitude": 5.0, "altitude": 0.0}
            doubt = {"position_covariance": np.zeros(9), "position_covariance_type": 0}
            yield (
                "/fix",
                new(
                    "sensor_msgs/NavSatFix", header=message.header, status=status, **place, **doubt
                ),
            )
            yield "/emergency_stop", new("std_msgs/Bool", data=2 < since < 2.1)
            yield (
                "/spindle_command",
                messages.command_message(message.header, Command(100.0, 100.0, State.THINNING, "")),
            )

    summary = replay(edited(edit), *DEMO)
    assert (summary["frames"], summary["unreadable_frames"], summary["faults"]) == (34, 1, 1)
    assert summary["against_the_robot"]["robots_mean_rpm"] == 100
    assert summary["against_the_robot"]["mean_rpm"] > 0
    report = (tmp_path / "out/report.html").read_text()
    assert "<td>emergency stop</td>" in report
    assert "too dark" in report
    features = json.loads((tmp_path / "out/load.geojson").read_text())["features"]
    for feature in features:
        since = (feature["properties"]["start_m"] + 0.05) / 1.51
        assert feature["geometry"]["coordinates"] == pytest.approx([5, 52 + since * 1e-5], abs=2e-8)
    assert {feature["properties"]["flowers_per_m"] is None for feature in features} == {True, False}


def test_saved_frames_can_be_labelled_and_scored(cli, replay, simulated_bag, tmp_path):
    replay(simulated_bag, "--save-frames", 16, "--every", 4)
    frames = tmp_path / "out/frames"
    cli("detect", frames, "--labels", frames, "--single-pass", "--blossom-px", 24.18)
    scored = replay(simulated_bag, "--labels", frames, "--every", 4, out="scored")[
        "labelled_frames"
    ]
    assert scored["frames"] == 3
    assert scored["F1"] > 0.9


def test_a_bag_cut_short_says_so_and_nothing_is_overwritten(cli, replay, simulated_bag, tmp_path):
    content = (simulated_bag / "drive.mcap").read_bytes()
    (cut := tmp_path / "cut.mcap").write_bytes(content[: len(content) // 3])
    summary = replay(cut)
    assert 5 < summary["frames"] < 15
    assert "cut.mcap was cut short" in summary["notes"][0]
    assert "is not empty" in cli("replay", cut, "--out", tmp_path / "out")[2]


def test_an_interrupted_run_leaves_nothing(simulated_bag, tmp_path):
    command = ["pear-blossom", "replay", simulated_bag, "--out", tmp_path, "--video", "--write-bag"]
    # A shell starts background jobs with SIGINT ignored, and their children inherit that.
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        while not list(tmp_path.rglob("*.mp4")):
            assert run.poll() is None
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
    assert (run.returncode, [*tmp_path.iterdir()]) == (130, [])


def test_it_needs_no_ros_and_no_torch(simulated_bag, tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["rclpy", "torch", "std_msgs", "sensor_msgs"]))
from pear_blossom_perception.cli.main import main
sys.exit(main())
"""
    arguments = [
        "replay",
        simulated_bag,
        "--out",
        tmp_path,
        "--every",
        "9",
        "--write-bag",
        "--runtime",
        "openvino",
    ]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert (tmp_path / "replay/metadata.yaml").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/**/detecter: {ros__parameters: {camera_side: right}}", "does not match detector"),
        ("/**: {ros__parameters: {camera_sid: right}}", "nearest name is 'camera_side'"),
        ("{/a/detector: {ros__parameters: {}}, /b/detector: {ros__parameters: {}}}", "--namespace"),
        ("camera_side: right", "no ros__parameters"),
    ],
)
def test_a_parameter_file_that_would_be_passed_over_is_refused(cli, tmp_path, text, cause):
    (tmp_path / "a.yaml").write_text(text)
    assert (
        cause in cli("replay", "bag", "--out", tmp_path / "out", "--config", tmp_path / "a.yaml")[2]
    )


@pytest.mark.parametrize(("name", "cell"), [("=1+1", "'=1+1"), ("<b>梨 4", "<b>梨 4")])
def test_a_rows_name_stays_text(replay, simulated_bag, tmp_path, name, cell):
    replay(simulated_bag, "--row-name", name)
    for kind in ("stretches", "branches"):
        assert {record["row_name"] for record in table(tmp_path / f"out/{kind}.csv")} == {cell}
    report = (tmp_path / "out/report.html").read_text()
    assert f"Row {html.escape(name)}" in report
    assert "<b>" not in report


def test_a_bag_that_loops_maps_each_lap_as_a_row_of_its_own(replay, simulated_bag, tmp_path):
    bag = Bag(simulated_bag)
    with BagWriter(tmp_path / "looped") as writer:
        for lap_s in (0, 4.4):
            for record in bag.records(bag.topics):
                writer.add(record.topic, record.logged_s + lap_s, bag.message_of(record))
    assert replay(tmp_path / "looped", *DEMO)["faults"] == 1
    stretches = table(tmp_path / "out/stretches.csv")
    first, second = (
        np.array([float(s["rpm"] or 0) for s in stretches if s["row"] == row]) for row in "12"
    )
    assert first.any()
    np.testing.assert_allclose(second, first, atol=10)
