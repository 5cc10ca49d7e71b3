"""Each fault's time to zero at the drive's topic, as the tests that stage them see it.

usage: time_to_zero.py DATA
"""

import sys
from pathlib import Path

import pytest

TIMES = []


class Collector:
    def pytest_runtest_logreport(self, report):
        TIMES.extend(report.user_properties if report.when == "call" else [])


tests = Path(__file__).parents[1] / "test/nodes/test_faults.py"
status = pytest.main(["-q", str(tests), f"--data={sys.argv[1]}"], [Collector()])
for fault, seconds in TIMES:
    print(f"{fault:>28}: {1000 * seconds:4.0f} ms")
sys.exit(status)
