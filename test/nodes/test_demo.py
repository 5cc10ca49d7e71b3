import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


def test_the_demo_spins_fastest_at_the_heaviest_tree(tmp_path):
    command = [sys.executable, ROOT / "tools/demo.py", "-p", "trees:=6"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stderr
    assert "ERROR" not in done.stderr
    true, counted, rpm = np.array(re.findall(r"\d-\d +(\d+) +(\d+) +(\d+)", done.stdout), int).T
    assert len(true) == 6
    assert np.corrcoef(true, counted)[0, 1] > 0.95
    assert rpm.argmax() == true.argmax()
    assert rpm[true.argmin()] == 0
    report = Path(done.stdout.rpartition("Report: ")[2].strip())
    assert report.read_text().count("<img") == 3


def test_the_demo_runs_under_ros2_launch(tmp_path):
    pytest.importorskip("ros2launch", reason="the ROS wheels have no `ros2 launch`")
    command = ["ros2", "launch", "pear_blossom_perception", "demo.launch.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=150)
    assert "Report: " in done.stdout
    assert done.stdout.count("process has finished cleanly") == 4
