"""From labelled photos to a model file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ..arrays import Array
from ..datasets.labels import LabelledPhoto
from ..detection.detector import Detector
from ..detection.known_answer import KnownAnswer
from ..detection.model_file import Model, ModelInfo, Training
from ..detection.openvino_runtime import OpenVinoRuntime
from ..detection.photo_detector import PhotoDetector
from ..detection.runtimes import open_runtime
from ..detection.torch_runtime import TorchRuntime
from ..errors import InputError
from ..evaluation.tuning import photo_threshold, tune
from ..networks.catalogue import network_of, new_network, weights_of
from ..networks.deployed import to_onnx
from ..networks.shape import Shape
from . import drawn_pear
from .feed import BLOSSOM_PX, Feed, Pace
from .loop import FINE_TUNING_RATE, FROM_SCRATCH_RATE, Trainer
from .quantising import to_int8
from .team import join_team

_CALIBRATION_BATCHES = 16


@dataclass(frozen=True)
class Job:
    """`start` is a model to fine-tune. Thresholds are chosen on the `validation` photos."""

    photos: Sequence[LabelledPhoto]
    validation: Sequence[LabelledPhoto]
    folder: Path
    architecture: str
    shape: Shape
    soft_nms: bool
    start: Model | None
    minutes: float
    simulated_share: float
    seed: int
    credit: str
    resume: bool
    batch: int | None = None


def train(job: Job) -> Path | None:
    """Keeps a checkpoint in the job's folder, and writes the model there.

    Under `torchrun` the first process does both, and the others give None.
    """
    checkpoint, out = job.folder / "checkpoint.safetensors", job.folder / "model.safetensors"
    torch.manual_seed(job.seed)
    if job.start:
        network = network_of(job.architecture, job.shape, job.start.weights)
    else:
        network = new_network(job.architecture, job.shape)
    with join_team() as team:
        if team.leads:
            _prepare(job, checkpoint, out)
        trainer = Trainer(network, team, FINE_TUNING_RATE if job.start else FROM_SCRATCH_RATE)
        if job.resume:
            trainer.resume(checkpoint)
        pace = Pace.of(team, job.batch)
        feed = Feed(job.photos, job.simulated_share, job.minutes, [job.seed, team.rank], pace)
        trainer.run(feed.batches(trainer.step), job.minutes * 60, checkpoint)
    if not team.leads:
        return None
    training = Training(
        data=job.credit,
        photos=len(job.photos),
        flowers=sum(len(photo.labels.boxes) for photo in job.photos),
        simulated_share=job.simulated_share,
        started_from=Path(job.start.name).name if job.start else None,
        minutes=round(trainer.seconds / 60, 1),
        steps=trainer.step,
        seed=job.seed,
    )
    model = _finished(job, weights_of(trainer.averaged), feed, training, str(out))
    model.save(out)
    open_runtime(model, "openvino")  # fails here, not on the robot, if INT8 has strayed
    return out


def _prepare(job: Job, checkpoint: Path, out: Path) -> None:
    if job.resume and not checkpoint.exists():
        raise InputError(f"{job.folder} has no checkpoint to resume from")
    if not job.resume and (checkpoint.exists() or out.exists()):
        raise InputError(f"{job.folder} holds an earlier run: add --resume, or name another folder")
    for photo in job.validation:
        photo.read()  # a bad photo should fail now, not after the night's training
    job.folder.mkdir(parents=True, exist_ok=True)


def _finished(
    job: Job, weights: dict[str, Array], feed: Feed, training: Training, name: str
) -> Model:
    """Quantised, with its thresholds and its known answer."""
    network = network_of(job.architecture, job.shape, weights)
    graph = to_int8(to_onnx(network), _pictures(feed))
    untuned = Detector(OpenVinoRuntime(graph), feed.scale, 0.5 if job.soft_nms else None, 0.5)
    detector = tune(untuned, job.validation, BLOSSOM_PX)
    info = ModelInfo(
        architecture=job.architecture,
        shape=job.shape,
        parameters=sum(parameter.numel() for parameter in network.parameters()),
        scale=feed.scale,
        blossom_px=BLOSSOM_PX,
        sigma=detector.sigma,
        threshold=detector.threshold,
        photo_threshold=photo_threshold(PhotoDetector(detector, BLOSSOM_PX, 0.5), job.validation),
        training=training,
        known_answer=_known_answer(network),
    )
    return Model(name, info, graph, weights)


def _pictures(feed: Feed) -> Iterator[Array]:
    """Each batch's crops side by side."""
    for step in range(_CALIBRATION_BATCHES):
        yield np.hstack(list(feed[step].pixels.permute(0, 2, 3, 1).numpy()))


def _known_answer(network: nn.Module) -> KnownAnswer:
    return KnownAnswer.record(TorchRuntime(network, "cpu"), drawn_pear.sample())
