import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_unit_launches_the_robot_and_paths_stay_text(tmp_path):
    command = [sys.executable, ROOT / "tools/service.py", '5% "$HOME".yaml', "camera:=/cam0"]
    environment = os.environ | {"ROS_DISTRO": "humble", "ROS_DOMAIN_ID": "7"}
    unit = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert "Environment=ROS_DOMAIN_ID=7\n" in unit
    assert "source /opt/ros/humble/setup.bash" in unit
    assert f'py" "config:={tmp_path}/5%% \\"$$HOME\\".yaml" "camera:=/cam0"\n' in unit
