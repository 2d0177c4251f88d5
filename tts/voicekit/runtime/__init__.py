"""What models stand on: ONNX graphs and their runtime, the cache, downloads and core slots."""
