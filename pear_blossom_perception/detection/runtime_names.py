"""The runtimes' names, apart from the libraries that `--help` should not wait for."""

from typing import Literal

RuntimeName = Literal["auto", "tensorrt", "tensorrt-int8", "torch-cuda", "openvino", "torch-cpu"]
ON_THE_GPU = ("tensorrt", "tensorrt-int8", "torch-cuda")
