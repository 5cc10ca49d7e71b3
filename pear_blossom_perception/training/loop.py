"""The training loop: a time budget, averaged weights, and checkpoints to resume from."""

import copy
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
from .muon import Muon
from .team import Team

FROM_SCRATCH_RATE, FINE_TUNING_RATE = 6e-3, 3e-3
_WEIGHT_DECAY = 0.05
_WARM_UP_STEPS = 100
_CHECKPOINT_EVERY_S = 60.0


class Trainer:
    """Trains `network` on the team's devices. `averaged` is the network to use afterwards."""

    def __init__(self, network: nn.Module, team: Team, learning_rate: float) -> None:
        self._team, self._learning_rate = team, learning_rate
        self.network = network.to(team.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self._shared = team.sharing_gradients(self.network)
        self.averaged = copy.deepcopy(self.network).eval()
        self.step, self.seconds = 0, 0.0
        self._dtype = _fastest_float(team.device)
        self._scaler = torch.amp.GradScaler(team.device.type, enabled=self._dtype == torch.float16)
        # Muon is for kernels between hidden layers. The others read pixels, or have a bias.
        hidden = [
            conv.weight
            for conv in self.network.modules()
            if isinstance(conv, nn.Conv2d) and conv.bias is None and conv.weight.shape[1] > 3
        ]
        taken = set(hidden)
        rest = [parameter for parameter in self.network.parameters() if parameter not in taken]
        exact = torch.bfloat16 if self._dtype == torch.bfloat16 else torch.float32
        self._optimisers: dict[str, torch.optim.Optimizer] = {
            "muon": Muon(hidden, _WEIGHT_DECAY, exact),
            "adam": torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0, foreach=True),
        }
        self._both = nn.ModuleDict({"network": self.network, "averaged": self.averaged})

    def run(self, batches: Iterator[Batch], budget_s: float, checkpoint: Path) -> None:
        """Trains until `budget_s` is spent, counting the time that earlier runs spent."""
        started, saved = time.monotonic() - self.seconds, self.seconds
        recent = 0.0
        with tqdm(
            total=budget_s,
            initial=min(self.seconds, budget_s),
            bar_format="training {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} s{postfix}",
            mininterval=1,
            disable=not self._team.leads,
        ) as bar:
            while self.seconds < budget_s:
                value = self.learn(next(batches), self.seconds / budget_s)
                recent = 0.99 * recent + 0.01 * value if recent else value
                self.seconds = self._team.from_leader(lambda: time.monotonic() - started)
                bar.set_postfix_str(f"step {self.step}, loss {recent:.3f}", refresh=False)
                bar.update(min(self.seconds, budget_s) - bar.n)
                if self._team.leads and self.seconds >= min(saved + _CHECKPOINT_EVERY_S, budget_s):
                    self.save(checkpoint)
                    saved = self.seconds

    def learn(self, batch: Batch, progress: float) -> float:
        """One step, `progress` of the way through the budget. Gives the loss."""
        self.step += 1
        rate = self._learning_rate * (1 - 0.99 * progress) * min(1, self.step / _WARM_UP_STEPS)
        batch = Batch(*(part.to(self._team.device, non_blocking=True) for part in batch))
        with torch.autocast(self._team.device.type, self._dtype, self._dtype != torch.float32):
            output = self._shared(batch.pixels.float())
        value = loss(output, batch)
        self.network.zero_grad()
        self._scaler.scale(value).backward()
        for optimiser in self._optimisers.values():
            self._scaler.unscale_(optimiser)
        # In FP16 the scaler finds its range by overflowing, and skips those steps.
        nn.utils.clip_grad_norm_(
            self.network.parameters(), 10, error_if_nonfinite=not self._scaler.is_enabled()
        )
        for optimiser in self._optimisers.values():
            optimiser.param_groups[0]["lr"] = rate
            self._scaler.step(optimiser)
        self._scaler.update()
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
        for kind, optimiser in self._optimisers.items():
            for index, state in optimiser.state_dict()["state"].items():
                tensors.update({f"{kind}.{index}.{name}": value for name, value in state.items()})
        tensors["progress"] = torch.tensor([self.step, self.seconds], dtype=torch.float64)
        packed = {name: value.cpu().contiguous() for name, value in tensors.items()}
        write_whole(checkpoint, safetensors.torch.save(packed))

    def resume(self, checkpoint: Path) -> None:
        """An optimiser whose state is not in the checkpoint starts afresh."""
        try:
            tensors = safetensors.torch.load(self._team.from_leader(checkpoint.read_bytes))
            step, self.seconds = tensors["progress"].tolist()
            self._both.load_state_dict(
                {key: value for key, value in tensors.items() if key.split(".")[0] in self._both}
            )
        except (safetensors.SafetensorError, KeyError, RuntimeError):
            raise InputError(
                f"{checkpoint}: damaged, or not a checkpoint of this network"
            ) from None
        for kind, optimiser in self._optimisers.items():
            state = optimiser.state_dict()
            for key in (key for key in tensors if key.startswith(f"{kind}.")):
                _, index, name = key.split(".")
                state["state"].setdefault(int(index), {})[name] = tensors[key]
            optimiser.load_state_dict(state)
        self.step = int(step)


def _fastest_float(device: torch.device) -> torch.dtype:
    """Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
