import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_reference_page_is_current():
    current = subprocess.check_output([sys.executable, ROOT / "tools/reference.py"], text=True)
    assert (ROOT / "docs/reference.md").read_text() == current, "run `make reference`"
