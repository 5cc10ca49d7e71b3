import os
import subprocess
import sys

import safetensors.torch
import torch

from pear_blossom_perception.detection.model_file import load_model

SCRIPT = """
import sys, torch, safetensors.torch
from pathlib import Path
from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.networks.catalogue import new_network
from pear_blossom_perception.training import feed, loop, team

labels = Path(sys.argv[1])
with team.join_team() as mine:
    torch.manual_seed(mine.rank)
    trainer = loop.Trainer(new_network("yolov7e-lite"), mine, 0.01)
    crops = feed.Feed(read_labels(labels), 0, 0, [0, mine.rank])
    losses = [trainer.learn(crops[step], 0) for step in range(3)]
tensors = {"loss": torch.tensor(losses), **dict(trainer.network.named_parameters())}
tensors = {name: value.detach().contiguous() for name, value in tensors.items()}
safetensors.torch.save_file(tensors, labels.with_name(f"{mine.rank}.safetensors"))
"""


def torchrun(*arguments):
    launcher = ["torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    local = ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = [sys.executable, "-m", *launcher, *local, *map(str, arguments)]
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}
    return subprocess.run(command, env=environment, check=True, text=True, stdout=subprocess.PIPE)


def test_two_processes_see_other_crops_and_keep_the_same_weights(coco_file):
    (script := coco_file.with_name("learn.py")).write_text(SCRIPT)
    torchrun(script, coco_file)
    first, second = (
        safetensors.torch.load_file(script.with_name(f"{n}.safetensors")) for n in "01"
    )
    assert (first.pop("loss") != second.pop("loss")).all()
    torch.testing.assert_close(first, second, rtol=0, atol=0)


def test_the_command_under_torchrun_writes_one_model(coco_file, tmp_path):
    options = ("--out", tmp_path / "run", "--minutes", 0.02, "--simulated-share", 0)
    printed = torchrun("--no-python", "pear-blossom", "train", coco_file, *options).stdout
    assert printed.count("Wrote") == 1
    assert load_model(str(tmp_path / "run/model.safetensors")).info.training.steps > 0
