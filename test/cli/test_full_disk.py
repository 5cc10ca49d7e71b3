"""A limit on the size of files stands in for a full disk."""

import resource
import subprocess

import pytest

from pear_blossom_perception.detection.photos import write_photo


@pytest.mark.parametrize(
    "command",
    [
        "detect tree.png --single-pass --coco found.json",
        "detect tree.png --single-pass --out out",
        "export --out out/model.onnx",
        "replay BAG --out out --every 9",
        "replay BAG --out out --every 9 --write-bag --video",
    ],
)
def test_it_names_the_place_and_keeps_what_was_there(command, pear_frame, simulated_bag, tmp_path):
    write_photo(tmp_path / "tree.png", pear_frame)
    (tmp_path / "found.json").write_text("[]")
    done = subprocess.run(
        ["pear-blossom", *(simulated_bag if word == "BAG" else word for word in command.split())],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    place, _, cause = done.stderr.splitlines()[-1].rpartition(": ")
    assert cause == "File too large"
    assert "found.json" in place or "out" in place
    left = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert left == {"tree.png", "found.json"}
    assert (tmp_path / "found.json").read_text() == "[]"
