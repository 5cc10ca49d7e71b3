"""Every call to TensorRT. Versions 10.3 to 11 all have these, as the precision is in the graph."""

import tensorrt as trt
from tqdm import tqdm

from ..errors import InputError

Sides = tuple[int, ...]
VERSION: str = trt.__version__
_WORKSPACE_BYTES = 1 << 30  # a Jetson's GPU shares its memory with all else


class _Errors(trt.ILogger):
    """TensorRT's calls fail with None or False, and tell the cause only to their logger."""

    def __init__(self) -> None:
        trt.ILogger.__init__(self)
        self.latest = "no cause given"

    def log(self, severity: trt.ILogger.Severity, msg: str) -> None:
        if severity in (trt.ILogger.Severity.INTERNAL_ERROR, trt.ILogger.Severity.ERROR):
            self.latest = msg

    def unless(self, succeeded: object, action: str) -> None:
        if succeeded is None or succeeded is False:
            raise InputError(f"TensorRT {VERSION} could not {action}: {self.latest}")


_ERRORS = _Errors()  # TensorRT keeps the first logger that a process gives it


class _Progress(trt.IProgressMonitor):
    def __init__(self, bar: tqdm) -> None:
        trt.IProgressMonitor.__init__(self)
        self._bar = bar

    def phase_start(self, phase_name: str, parent_phase: str | None, num_steps: int) -> None:
        self._bar.set_postfix_str(phase_name, refresh=False)

    def step_complete(self, phase_name: str, step: int) -> bool:
        self._bar.update()
        return True

    def phase_finish(self, phase_name: str) -> None:
        """Required by the interface."""


def build(graph: bytes, sides: Sides, also: Sides) -> bytes:
    """An engine that is fastest on pictures of these `sides`, and runs on the others too."""
    builder = trt.Builder(_ERRORS)
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, _ERRORS)
    if not parser.parse(graph):
        raise InputError(f"TensorRT {VERSION} could not read the graph: {parser.get_error(0)}")
    profile, config = builder.create_optimization_profile(), builder.create_builder_config()
    least, most = ((1, *map(pick, sides, also), 3) for pick in (min, max))
    profile.set_shape("picture", least, (1, *sides, 3), most)
    config.add_optimization_profile(profile)
    config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, _WORKSPACE_BYTES)
    # Whole lines, as `ros2 launch` and the journal hold back anything less.
    line = f"building a TensorRT engine for {sides[1]}x{sides[0]}, once: {{elapsed}}{{postfix}}\n"
    with tqdm(bar_format=line, mininterval=10, miniters=1) as bar:
        config.progress_monitor = _Progress(bar)
        plan = builder.build_serialized_network(network, config)
    _ERRORS.unless(plan, "build an engine")
    return bytes(plan)


class Engine:
    def __init__(self, plan: bytes) -> None:
        self._runtime = trt.Runtime(_ERRORS)
        self._engine = self._runtime.deserialize_cuda_engine(plan)
        _ERRORS.unless(self._engine, "load the engine")
        self._context = self._engine.create_execution_context()
        _ERRORS.unless(self._context, "start the engine")

    def enqueue(self, sides: Sides, picture: int, maps: int, stream: int) -> None:
        """`picture` and `maps` are addresses on the GPU."""
        _ERRORS.unless(
            self._context.set_input_shape("picture", (1, *sides, 3))
            and self._context.set_tensor_address("picture", picture)
            and self._context.set_tensor_address("maps", maps)
            and self._context.execute_async_v3(stream),
            "run the engine",
        )
