"""A model as an ONNX graph: for a whole recording at once, or for one block at each step."""
