"""All three nodes, on a camera panned across a real photo."""

import math
from itertools import pairwise

import numpy as np
import pytest
from pear_blossom_perception.msg import BranchCountArray, BranchDetailArray, RowLoad, SpindleCommand
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray
from visualization_msgs.msg import MarkerArray


def test_real_frames_give_detections_counts_and_rpm(robot, vehicle, trees, detector):
    detections = robot.listen(Detection2DArray, "detections")
    counts, loads = (
        robot.listen(BranchCountArray, "branch_counts"),
        robot.listen(RowLoad, "row_load"),
    )
    details = robot.listen(BranchDetailArray, "branch_details")
    markers, pictures = robot.listen(MarkerArray, "markers"), robot.listen(Image, "annotated_image")
    robot.until(lambda: any(command.recommended_rpm for command in vehicle.commands))
    assert not any(command.rpm for command in vehicle.commands)
    assert not any(message.data[0] for message in vehicle.motor)

    vehicle.start_thinning()
    robot.until(lambda: len(loads) > 25 and markers and pictures)
    found = detections[-1]
    (counted,) = robot.until(lambda: [m for m in counts if m.header == found.header])
    names = [one.results[0].hypothesis.class_id for one in found.detections]
    assert (
        names.count("blossom")
        == counted.unassigned_blossoms + sum(b.blossoms for b in counted.branches)
        > 10
    )
    assert names.count("bud") == counted.unassigned_buds + sum(b.buds for b in counted.branches)
    assert any(branch.blossoms and len(branch.centre_line) > 1 for branch in counted.branches)
    (detailed,) = robot.until(lambda: [m for m in details if m.header == found.header])
    assert [b.id for b in detailed.branches] == [b.id for b in counted.branches]
    assert np.nanmedian([b.range for b in detailed.branches]) == pytest.approx(1.2, rel=0.1)
    assert any(b.clusters and b.length > 0.1 for b in detailed.branches)
    ids = [{one.id for one in message.detections} for message in detections[-12:]]
    assert np.median([len(a & b) / len(b) for a, b in pairwise(ids)]) > 0.5

    stretches = {s.index: s for load in loads for s in load.stretches if s.seen}.values()
    per_metre = np.mean([(sum(s.blossoms) + sum(s.buds)) / s.length for s in stretches])
    in_photo = len(detector.detect(trees).flowers) / (trees.shape[1] / vehicle.PX_PER_M)
    assert per_metre == pytest.approx(in_photo, rel=0.2)
    assert (loads[-1].header.frame_id, pictures[-1].width) == ("odom", vehicle.WIDTH)
    fastest = max(command.rpm for command in vehicle.commands)
    assert 50 <= fastest <= 450
    assert max(m.data[0] for m in vehicle.motor) == pytest.approx(fastest * math.tau / 60, rel=0.05)


def test_a_row_under_its_target_is_not_thinned(robot, drive_off):
    vehicle = drive_off(2000)
    robot.until(lambda: vehicle.commands and "under the target" in vehicle.commands[-1].reason)
    assert vehicle.arm().success
    assert vehicle.stays_stopped()
    assert vehicle.commands[-1].state == SpindleCommand.IDLE


def test_target_trim_and_mode_change_at_run_time_and_bad_values_are_refused(robot, vehicle):
    def change(name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        answer = robot.call(
            SetParameters, "spindle_controller/set_parameters", parameters=parameters
        )
        return answer.results[0].reason

    vehicle.start_thinning()
    assert "trim_percent" in change("trim_percent", 80)
    assert "automatic" in change("mode", "auto")
    assert "over max_rpm" in change("manual_rpm", 900)
    assert change("trim_percent", -20) == change("target_flowers_per_metre", 5000) == ""
    assert vehicle.stays_stopped()
    assert change("manual_rpm", 120) == change("mode", "manual") == ""
    robot.until(lambda: vehicle.commands[-1].state == SpindleCommand.DISARMED)
    vehicle.start_thinning()
    assert vehicle.motor[-1].data[0] == pytest.approx(2 * math.tau)
