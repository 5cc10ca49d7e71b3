"""A model's ONNX graph, rewritten within the limits of TensorRT's parser."""

import numpy as np
import onnx
from onnx import numpy_helper


def for_tensorrt(graph: bytes) -> bytes:
    model = onnx.load_from_string(graph)
    _cast_at_once(model.graph)
    _make_symmetric(model.graph)
    return model.SerializeToString()


def _cast_at_once(graph: onnx.GraphProto) -> None:
    """Bytes may enter a network, but no layer other than a cast may read them."""
    for node in graph.node:
        node.input[:] = ["picture_fp32" if name == "picture" else name for name in node.input]
    cast = onnx.helper.make_node("Cast", ["picture"], ["picture_fp32"], to=onnx.TensorProto.FLOAT)
    graph.node.insert(0, cast)


def _make_symmetric(graph: onnx.GraphProto) -> None:
    """Activations are unsigned for CPUs. TensorRT takes only signed ones, round a zero of 0."""
    stored = {tensor.name: tensor for tensor in graph.initializer}
    for names in {tuple(n.input[1:]) for n in graph.node if n.op_type == "QuantizeLinear"}:
        scale, zero = (stored[name] for name in names)
        step, level = float(numpy_helper.to_array(scale)), int(numpy_helper.to_array(zero))
        reach = step * max(level, 255 - level)
        scale.CopyFrom(numpy_helper.from_array(np.array(reach / 127, np.float32), scale.name))
        zero.CopyFrom(numpy_helper.from_array(np.array(0, np.int8), zero.name))
    del graph.value_info[:]  # it has the types from before
