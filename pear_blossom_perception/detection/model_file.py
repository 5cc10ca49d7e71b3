"""Model files. docs/models.md describes the format."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, Field, ValidationError

from ..arrays import Array
from ..errors import InputError, describe, naming
from ..files import write_whole
from ..networks.shape import Shape
from .boxes import CLASSES
from .known_answer import KnownAnswer

FORMAT_VERSION = 1
DEFAULT_MODEL = "yolov7e-lite"
INFO_KEY = "pear_blossom"
_GRAPH_KEY = "onnx_int8"
_SHIPPED = Path(__file__).parents[1] / "weights"


class Training(BaseModel):
    data: str
    photos: int
    flowers: int
    simulated_share: float
    started_from: str | None
    minutes: float
    steps: int
    seed: int


class ModelInfo(BaseModel):
    """`scale` resizes photos like the training photos so that a blossom is `blossom_px` wide."""

    format_version: int = FORMAT_VERSION
    architecture: str
    shape: Shape = Shape()
    parameters: int | None = None
    classes: tuple[str, ...] = CLASSES
    scale: float = Field(gt=0, le=8)
    blossom_px: float = Field(gt=0, le=256)
    sigma: float | None = Field(gt=0, le=10)
    threshold: float = Field(gt=0, lt=1)
    photo_threshold: float | None = Field(default=None, gt=0, lt=1)
    training: Training
    known_answer: KnownAnswer


@dataclass(frozen=True)
class Model:
    """An ONNX `graph` to run, and the `weights` for torch, which an ONNX file lacks."""

    name: str
    info: ModelInfo
    graph: bytes
    weights: dict[str, Array]

    def save(self, path: Path) -> None:
        tensors = {**self.weights, _GRAPH_KEY: np.frombuffer(self.graph, np.uint8)}
        write_whole(path, safetensors.numpy.save(tensors, {INFO_KEY: self.info.model_dump_json()}))

    def save_onnx(self, path: Path) -> None:
        import onnx

        model = onnx.load_from_string(self.graph)
        onnx.helper.set_model_props(model, {INFO_KEY: self.info.model_dump_json()})
        write_whole(path, model.SerializeToString())


def load_model(name: str = DEFAULT_MODEL) -> Model:
    """Reads a shipped model by its name, or a .safetensors or .onnx file by its path."""
    shipped = {path.stem: path for path in _SHIPPED.glob("*.safetensors")}
    path = shipped.get(name, Path(name).expanduser())
    if not path.is_file():
        raise InputError(f"model {name}: no such file; the shipped models are {', '.join(shipped)}")
    read = {".safetensors": _read_safetensors, ".onnx": _read_onnx}.get(path.suffix.lower())
    if read is None:
        raise InputError(f"model {name}: only .safetensors and .onnx files are read, never pickles")
    with naming(f"model {name}"):
        metadata, graph, weights = read(path)
        return Model(name, _info(metadata), graph, weights)


def _info(metadata: dict[str, str]) -> ModelInfo:
    try:
        fields = json.loads(metadata[INFO_KEY])
        newer = fields["format_version"] > FORMAT_VERSION
    except (KeyError, TypeError, ValueError):
        raise InputError("not written by `pear-blossom train` or `export`") from None
    if newer:
        raise InputError(f"format version {fields['format_version']} needs a newer release")
    try:
        info = ModelInfo.model_validate(fields)
    except ValidationError as error:
        raise InputError(describe(error)) from None
    if info.classes != CLASSES:
        raise InputError(f"its classes are {info.classes}, not {CLASSES}")
    return info


def _read_safetensors(path: Path) -> tuple[dict[str, str], bytes, dict[str, Array]]:
    try:
        with safetensors.safe_open(path, "np") as file:
            metadata = file.metadata() or {}
        weights = safetensors.numpy.load_file(path) if INFO_KEY in metadata else {}
    except safetensors.SafetensorError:
        raise InputError("cut short, or not a safetensors file") from None
    return metadata, weights.pop(_GRAPH_KEY, np.empty(0)).tobytes(), weights


def _read_onnx(path: Path) -> tuple[dict[str, str], bytes, dict[str, Array]]:
    import onnx
    from google.protobuf.message import DecodeError

    graph = path.read_bytes()
    try:
        entries = onnx.load_from_string(graph).metadata_props
    except DecodeError:
        raise InputError("cut short, or not an ONNX file") from None
    return {entry.key: entry.value for entry in entries}, graph, {}
