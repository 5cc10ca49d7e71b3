"""From a frame to boxes and a wood map: model files, runtimes and Soft-NMS."""
