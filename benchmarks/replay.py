"""Time and peak memory of `pear-blossom replay`, on a simulated drive and one ten times as long."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    for trees in (10, 132):  # with the run-up and run-out, 13.5 and 135.5 m
        bag, out = Path(folder, f"bag{trees}"), Path(folder, f"out{trees}")
        options = ["--out", bag, "--trees", str(trees), "--speed", "2"]
        subprocess.run(["pear-blossom", "simulate", *options], check=True, capture_output=True)
        started, quiet = time.perf_counter(), subprocess.DEVNULL
        run = subprocess.Popen(
            ["pear-blossom", "replay", bag, "--out", out], stdout=quiet, stderr=quiet
        )
        peak_mb = os.wait4(run.pid, 0)[2].ru_maxrss / 1024
        seconds, summary = (
            time.perf_counter() - started,
            json.loads((out / "summary.json").read_text()),
        )
        print(
            f"{summary['frames']} frames: {seconds:.1f} s with start-up, {peak_mb:.0f} MB at most"
        )
