"""Searching, writing and running ONNX graphs."""
