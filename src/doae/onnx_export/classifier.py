"""A classifier's whole graph, as bytes."""

from doae.model.model import Model, TableModel
from doae.onnx_export.parts import classifier_graph


def onnx_bytes(model: Model | TableModel) -> bytes:
    return classifier_graph(model, step=False).SerializeToString()
