"""Plays the part of `tensorrt` with onnxruntime, and holds callers to NVIDIA's documented rules.

It shows that our side is sound. Only the real library can show that it builds these graphs.
"""

import ctypes
import enum
import json
import os
from types import SimpleNamespace

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
import torch

__version__ = "10.3.0"
builds = []
NetworkDefinitionCreationFlag = enum.IntEnum("Flag", {"STRONGLY_TYPED": 1})
MemoryPoolType = enum.Enum("MemoryPoolType", ["WORKSPACE"])


class ILogger:
    Severity = enum.Enum("Severity", ["INTERNAL_ERROR", "ERROR", "WARNING"])


class IProgressMonitor:
    pass


class OnnxParser:
    def __init__(self, network, logger):
        self._network = network

    def parse(self, model):
        graph = onnx.load_from_string(model).graph
        stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self._network.graph, self._errors = model, []
        for node in graph.node:
            if "picture" in node.input and node.op_type != "Cast":
                self._errors.append("UINT8 is only for inputs and outputs")
            if node.op_type.endswith("uantizeLinear"):
                zero = stored[node.input[2]]
                if zero.dtype != np.int8 or zero.any():
                    self._errors.append("only symmetric INT8 is supported")
        return not self._errors

    def get_error(self, index):
        return self._errors[index]


class Builder:
    def __init__(self, logger):
        self._shapes = []

    def create_network(self, flags):
        assert flags == 2, "without strong typing, FP16 needs a flag that version 11 lacks"
        return SimpleNamespace()

    def create_optimization_profile(self):
        return SimpleNamespace(set_shape=lambda name, *shapes: self._shapes.extend(shapes))

    def create_builder_config(self):
        return SimpleNamespace(
            add_optimization_profile=lambda profile: 0,
            set_memory_pool_limit=lambda pool, size: None,
        )

    def build_serialized_network(self, network, config):
        assert (np.diff(self._shapes, axis=0) >= 0).all()
        config.progress_monitor.phase_start("Building engine", None, 1)
        assert config.progress_monitor.step_complete("Building engine", 0)
        config.progress_monitor.phase_finish("Building engine")
        builds.append(self._shapes[1])
        return memoryview(json.dumps([__version__, self._shapes]).encode() + b"\n" + network.graph)


class Runtime:
    def __init__(self, logger):
        self._logger = logger

    def deserialize_cuda_engine(self, plan):
        header, graph = plan.split(b"\n", 1)
        version, shapes = json.loads(header)
        if version != __version__:
            self._logger.log(ILogger.Severity.ERROR, "the plan is from another version")
            return None
        return SimpleNamespace(create_execution_context=lambda: _Context(graph, shapes))


class _Context:
    def __init__(self, graph, shapes):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._least, _, self._most = np.array(shapes)
        self._addresses = {}

    def set_input_shape(self, name, shape):
        self._shape = shape
        return bool(((self._least <= shape) & (shape <= self._most)).all())

    def set_tensor_address(self, name, memory):
        self._addresses[name] = memory
        return True

    def execute_async_v3(self, stream_handle):
        picture = np.empty(self._shape, np.uint8)
        _copy(picture.ctypes.data, self._addresses["picture"], picture.nbytes)
        (maps,) = self._session.run(["maps"], {"picture": picture})
        _copy(self._addresses["maps"], maps.ctypes.data, maps.nbytes)
        return True


def _copy(target, source, size):
    if torch.cuda.is_available():
        torch.cuda.synchronize()
        assert (
            ctypes.CDLL("libcuda.so.1").cuMemcpy(*map(ctypes.c_size_t, (target, source, size))) == 0
        )
    else:
        ctypes.memmove(target, source, size)
