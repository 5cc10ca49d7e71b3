"""`pear-blossom export`."""

from argparse import Namespace
from dataclasses import replace

from ..detection.model_file import load_model
from ..detection.runtimes import open_runtime
from ..errors import InputError


def run(options: Namespace) -> int:
    if options.out.suffix.lower() != ".onnx" or options.out.exists():
        raise InputError(f"{options.out}: --out takes a new file whose name ends in .onnx")
    model = load_model(options.model)
    if not model.weights:
        raise InputError(f"{options.model} is ONNX already; export takes a .safetensors model")
    if options.precision == "fp32":
        from ..networks.catalogue import network_of
        from ..networks.deployed import to_onnx

        network = network_of(model.info.architecture, model.info.shape, model.weights)
        model = replace(model, graph=to_onnx(network))
    open_runtime(model, "openvino")
    model.save_onnx(options.out)
    print(f"Wrote {options.out}")
    return 0
