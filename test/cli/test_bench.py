import re

import pytest

from pear_blossom_perception.detection.photos import write_photo


@pytest.mark.parametrize("source", ["simulated", "panned"])
def test_it_times_every_stage_on_frames_with_flowers(cli, pear_frame, tmp_path, source):
    write_photo(tmp_path / "tree.png", pear_frame)
    photo = [tmp_path / "tree.png", "--blossom-px", 24] * (source == "panned")
    status, output, _ = cli("bench", *photo, "--size", "640x480", "--frames", 3)
    assert status == 0
    assert int(re.search(rf"3 {source} frames of 640x480.* with (\d+) flowers", output)[1]) > 30
    times = {name: float(ms) for name, ms in re.findall(r"(?m)^(\S.*?) +([\d.]+) +[\d.]+$", output)}
    assert {"decoding JPEG", "network", "branches", "row map", "control"} < times.keys()
    assert times["all, from JPEG"] > times["all, from raw"] > times["network"] > 0
