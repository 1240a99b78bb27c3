"""A classifier as an ONNX graph."""
