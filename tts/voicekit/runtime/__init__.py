"""What the rest stands on: this machine and process, files, downloads, the cache and ONNX."""
