"""From labelled photos to a model file."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from ..arrays import Array
from ..canopy.lens import BLOSSOM_M
from ..detection.boxes import BLOSSOM
from ..detection.detector import Detector
from ..detection.known_answer import KnownAnswer
from ..detection.model_file import DEFAULT_MODEL, Model, ModelInfo, Training, load_model
from ..detection.openvino_runtime import OpenVinoRuntime
from ..detection.runtimes import open_runtime
from ..detection.torch_runtime import TorchRuntime
from ..errors import InputError
from ..evaluation.labels import LabelledPhoto, read_coco
from ..evaluation.scoring import tune
from ..networks.catalogue import network_of, new_network, weights_of
from . import drawn_pear
from .crops import batches
from .export import to_int8, to_onnx
from .loop import Trainer
from .loss import Batch
from .pool import Pool

_BLOSSOM_PX = 21.7
_BUDS_ACROSS_A_BLOSSOM = 2.4
_CALIBRATION_BATCHES = 16


@dataclass(frozen=True)
class Job:
    """`start` names a model to fine-tune. Thresholds are chosen on `validation`, or on `labels`."""

    labels: Path
    validation: Path | None
    folder: Path
    minutes: float
    start: str | None
    simulated_share: float
    seed: int
    credit: str | None
    resume: bool


def train(job: Job) -> Path:
    """Keeps a checkpoint in the job's folder, and writes the model there."""
    checkpoint, out = job.folder / "checkpoint.safetensors", job.folder / "model.safetensors"
    if job.resume and not checkpoint.exists():
        raise InputError(f"{job.folder} has no checkpoint to resume from")
    if not job.resume and (checkpoint.exists() or out.exists()):
        raise InputError(f"{job.folder} holds an earlier run: add --resume, or name another folder")
    photos = read_coco(job.labels)
    validation = read_coco(job.validation) if job.validation else photos
    for photo in validation if job.validation else []:
        photo.read()  # a bad photo should fail now, not after the night's training
    job.folder.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(job.seed)
    start = load_model(job.start) if job.start else None
    architecture = start.info.architecture if start else DEFAULT_MODEL
    trainer = Trainer(
        network_of(architecture, start.weights) if start else new_network(architecture)
    )
    if job.resume:
        trainer.resume(checkpoint)
    scale = round(_BLOSSOM_PX / _typical_blossom_px(photos), 2)
    pools, shares = _pools(photos, scale, job)
    trainer.run(batches(pools, shares, job.seed, trainer.step), job.minutes * 60, checkpoint)

    training = Training(
        data=job.credit or job.labels.name,
        photos=len(photos),
        flowers=sum(len(photo.labels.boxes) for photo in photos),
        simulated_share=job.simulated_share,
        started_from=Path(job.start).name if job.start else None,
        minutes=round(trainer.seconds / 60, 1),
        steps=trainer.step,
        seed=job.seed,
    )
    network = trainer.averaged.cpu()
    graph = to_int8(to_onnx(network), _pictures(batches(pools, shares, job.seed, 0)))
    detector = tune(Detector(OpenVinoRuntime(graph), scale, sigma=0.5, threshold=0.5), validation)
    info = ModelInfo(
        architecture=architecture,
        scale=scale,
        blossom_px=_BLOSSOM_PX,
        sigma=detector.sigma,
        threshold=detector.threshold,
        training=training,
        known_answer=_known_answer(network),
    )
    model = Model(str(out), info, graph, weights_of(network))
    model.save(out)
    open_runtime(model, "openvino")  # fails here, not on the robot, if INT8 has strayed
    return out


def _typical_blossom_px(photos: list[LabelledPhoto]) -> float:
    boxes = np.vstack([photo.labels.boxes for photo in photos])
    open_ = np.concatenate([photo.labels.classes for photo in photos]) == BLOSSOM
    sizes = np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(1))
    typical = np.median(sizes[open_]) if open_.any() else np.median(sizes) * _BUDS_ACROSS_A_BLOSSOM
    if typical < 6:
        raise InputError(f"the labelled flowers are {typical:.2g} px wide; boxes must be in pixels")
    return float(typical)


def _pools(photos: list[LabelledPhoto], scale: float, job: Job) -> tuple[list[Pool], list[float]]:
    real = Pool(((_masked(photo), photo.labels) for photo in tqdm(photos, "reading photos")), scale)
    share = job.simulated_share
    if share == 0:
        return [real], [1.0]
    # A longer run needs more pictures, or it learns them by heart.
    rows = min(math.ceil(job.minutes), 60)
    drawn_scale = _BLOSSOM_PX / (BLOSSOM_M * drawn_pear.PX_PER_M)
    frames = Pool(
        tqdm(drawn_pear.row_frames(rows, job.seed), "drawing rows", 2 * rows), drawn_scale
    )
    scenes = drawn_pear.scenes(40 * rows, real, job.seed)
    close = Pool(tqdm(scenes, "drawing clusters", 40 * rows), drawn_scale)
    return [real, frames, close], [1 - share, 0.4 * share, 0.6 * share]


def _masked(photo: LabelledPhoto) -> Array:
    """The photo, with its flowers' mask as a fourth channel where there is one."""
    pixels = photo.read()
    if photo.instance_map is None:
        return pixels
    instances = cv2.imdecode(np.fromfile(photo.instance_map, np.uint8), cv2.IMREAD_ANYDEPTH)
    if instances is None or instances.shape != pixels.shape[:2]:
        raise InputError(f"{photo.instance_map}: not a map of the same size as {photo.name}")
    return np.dstack([pixels, np.uint8(255) * (instances > 0)])


def _pictures(source: Iterator[Batch]) -> Iterator[Array]:
    """Each batch's crops side by side."""
    for batch in islice(source, _CALIBRATION_BATCHES):
        yield np.hstack(list(batch.pixels.permute(0, 2, 3, 1).byte().numpy()))


def _known_answer(network: nn.Module) -> KnownAnswer:
    return KnownAnswer.record(TorchRuntime(network, "cpu"), drawn_pear.sample())
