"""The training loop: a time budget, averaged weights, and checkpoints to resume from."""

import copy
import math
import time
from collections.abc import Iterator
from pathlib import Path

import safetensors.torch
import torch
from torch import nn
from tqdm import tqdm

from ..errors import InputError
from ..files import write_whole
from .loss import Batch, loss

_LEARNING_RATE = 2.5e-3
_WEIGHT_DECAY = 0.05
_WARM_UP_STEPS = 200
_CHECKPOINT_EVERY_S = 60.0


class Trainer:
    """Trains `network`, on CUDA where present. `averaged` is the network to use afterwards."""

    def __init__(self, network: nn.Module) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = network.to(self.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self.averaged = copy.deepcopy(self.network).eval()
        self.step, self.seconds = 0, 0.0
        parameters = list(self.network.parameters())
        groups = [
            {"params": [p for p in parameters if p.ndim > 1], "weight_decay": _WEIGHT_DECAY},
            {"params": [p for p in parameters if p.ndim == 1], "weight_decay": 0.0},
        ]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), foreach=True)
        self._both = nn.ModuleDict({"network": self.network, "averaged": self.averaged})

    def run(self, batches: Iterator[Batch], budget_s: float, checkpoint: Path) -> None:
        """Trains until `budget_s` is spent, counting the time that earlier runs spent."""
        started, saved = time.monotonic() - self.seconds, self.seconds
        layout = "training {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} s{postfix}"
        recent = 0.0
        spent = min(self.seconds, budget_s)
        with tqdm(total=budget_s, initial=spent, bar_format=layout, mininterval=1) as bar:
            while self.seconds < budget_s:
                value = self._learn(next(batches), self.seconds / budget_s)
                recent = 0.99 * recent + 0.01 * value if recent else value
                self.seconds = time.monotonic() - started
                bar.set_postfix_str(f"step {self.step}, loss {recent:.3f}", refresh=False)
                bar.update(min(self.seconds, budget_s) - bar.n)
                if self.seconds > min(saved + _CHECKPOINT_EVERY_S, budget_s):
                    self.save(checkpoint)
                    saved = self.seconds

    def _learn(self, batch: Batch, progress: float) -> float:
        self.step += 1
        decay = 0.01 + 0.99 * (1 + math.cos(math.pi * progress)) / 2
        for group in self._optimiser.param_groups:
            group["lr"] = _LEARNING_RATE * decay * min(1, self.step / _WARM_UP_STEPS)
        batch = Batch(*(part.to(self.device) for part in batch))
        with torch.autocast(self.device.type, torch.bfloat16, _has_bfloat16(self.device)):
            output = self.network(batch.pixels)
        value = loss(output, batch)
        self._optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 10, error_if_nonfinite=True)
        self._optimiser.step()
        if self.step < _WARM_UP_STEPS or self.step % 8 == 0:
            self._average(max(0.004, min(1, 80 / self.step)))
        return value.item()

    def _average(self, weight: float) -> None:
        latest = self.network.state_dict()
        for name, mean in self.averaged.state_dict().items():
            if mean.is_floating_point():
                mean.lerp_(latest[name], weight)

    def save(self, checkpoint: Path) -> None:
        tensors = dict(self._both.state_dict())
        for index, state in self._optimiser.state_dict()["state"].items():
            tensors.update({f"optimiser.{index}.{name}": value for name, value in state.items()})
        tensors["progress"] = torch.tensor([self.step, self.seconds], dtype=torch.float64)
        packed = {name: value.cpu().contiguous() for name, value in tensors.items()}
        write_whole(checkpoint, safetensors.torch.save(packed))

    def resume(self, checkpoint: Path) -> None:
        state = self._optimiser.state_dict()
        try:
            tensors = safetensors.torch.load(checkpoint.read_bytes())
            step, self.seconds = tensors.pop("progress").tolist()
            for key in [key for key in tensors if key.startswith("optimiser.")]:
                _, index, name = key.split(".")
                state["state"].setdefault(int(index), {})[name] = tensors.pop(key)
            self._both.load_state_dict(tensors)
        except (safetensors.SafetensorError, KeyError, RuntimeError):
            raise InputError(
                f"{checkpoint}: damaged, or not a checkpoint of this network"
            ) from None
        self._optimiser.load_state_dict(state)
        self.step = int(step)


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported()
    return bool(torch.cpu._is_avx512_bf16_supported())
