"""Exported graphs in two runtimes, behind one interface."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
import tract

every_runtime = pytest.mark.parametrize("runtime", ["onnxruntime", "tract"])


class Exported:
    """Calling it gives the outputs by name, with a row for each frame, in either form."""

    def __init__(self, path, runtime="onnxruntime"):
        self.proto = onnx.load(path)
        onnx.checker.check_model(self.proto, full_check=True)
        self.facts = {entry.key: json.loads(entry.value) for entry in self.proto.metadata_props}
        self.runtime = runtime
        if runtime == "tract":
            self.session = tract.onnx().load(path).into_model().into_runnable()
        else:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            self.session = onnxruntime.InferenceSession(path, options)

    def run(self, **inputs):
        if self.runtime == "tract":
            outputs = [x.to_numpy() for x in self.session.run(list(inputs.values()))]
        else:
            outputs = self.session.run(None, inputs)
        return dict(zip([x.name for x in self.proto.graph.output], outputs, strict=True))

    def steps(self, values):
        """Each step's outputs. What pads the last blocks must not matter."""
        size = self.facts["block"]
        state = np.zeros(self.facts["state_size"], np.float32)
        for start in range(0, len(values) + self.facts["wait"] * size, size):
            real = values[start : start + size]
            block = np.full((size, values.shape[1]), 77, np.float32)
            block[: len(real)] = real
            outputs = self.run(frames=block, n_frames=np.array([len(real)]), state=state)
            state = outputs["next_state"]
            yield outputs

    def __call__(self, values):
        if "block" not in self.facts:
            return self.run(frames=np.ascontiguousarray(values, np.float32))
        steps = list(self.steps(values))
        names = steps[0].keys() - {"n_due", "next_state"}
        return {
            name: np.concatenate([step[name].repeat(step["n_due"], axis=0) for step in steps])
            for name in names
        }
