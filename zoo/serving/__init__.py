"""Shipping a run: ONNX export, and the HTTP service."""
