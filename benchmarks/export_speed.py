"""The size of both forms of an exported model, and their speed on one core in each runtime.

Needs `pip install onnx onnxruntime openvino tract opencv-python-headless`.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import onnx
import onnxruntime
import openvino
import tract
from shapes import RATE, signals
from threadpoolctl import threadpool_limits
from timing import print_table

import doae

TRAINING_FRAMES = 15_000
TURNS = 5


# Each of these gives a function from a graph's inputs to its outputs, both in order.
def in_onnxruntime(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    names = [x.name for x in session.get_inputs()]
    return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))


def in_openvino(path):
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    request = openvino.Core().compile_model(path, "CPU", settings).create_infer_request()
    return lambda *inputs: request.infer(inputs).to_tuple()


def in_tract(path):
    runnable = tract.onnx().load(path).into_model().into_runnable()
    return lambda *inputs: [x.to_numpy() for x in runnable.run(list(inputs))]


def in_opencv(path):
    cv2.setNumThreads(1)
    net = cv2.dnn.readNetFromONNX(str(path))
    graph = onnx.load(path).graph

    def run(*inputs):
        for declared, value in zip(graph.input, inputs, strict=True):
            net.setInput(value, declared.name)
        return net.forward([x.name for x in graph.output])

    return run


RUNTIMES = {
    "onnxruntime": in_onnxruntime,
    "OpenVINO": in_openvino,
    "tract": in_tract,
    "OpenCV": in_opencv,
}


def whole(run, facts, values):
    return run(values)[0]


def in_steps(run, facts, values):
    size = facts["block"]
    state = np.zeros(facts["state_size"], np.float32)
    block = np.zeros((size, values.shape[1]), np.float32)
    rows = []
    for start in range(0, len(values) + facts["wait"] * size, size):
        real = values[start : start + size]
        block[: len(real)] = real
        probabilities, _, n_due, state = run(block, np.array([len(real)]), state)
        rows.append(probabilities.repeat(n_due, axis=0))
    return np.vstack(rows)


def streamed(model, values, block):
    stream = model.stream()
    for start in range(0, len(values), block):
        stream.feed(values[start : start + block])


def speed(n_frames, job, *arguments):
    """Times real time, by the median of the processor's time."""
    seconds = []
    for _ in range(TURNS):
        start = time.process_time()
        job(*arguments)
        seconds.append(time.process_time() - start)
    return f"{n_frames / RATE / np.median(seconds):,.0f}x"


def measure(width, n_frames, quick, path):
    values, labels = signals(TRAINING_FRAMES, width, 0)
    model = doae.FrameClassifier(quick=quick, random_state=0)
    model.fit(doae.Recording(values, rate=RATE, labels=labels))
    values, _ = signals(n_frames, width, 1)
    [expected] = model.predict_proba(values)
    for step, apply in ((False, whole), (True, in_steps)):
        doae.export(model, path, step=step)
        facts = {x.key: json.loads(x.value) for x in onnx.load(path).metadata_props}
        row = {
            "Channels": width,
            "Form": f"Steps of {facts['block']} frames" if step else "Whole",
            "File, kB": round(path.stat().st_size / 1000),
            "State, kB": round(facts["state_size"] * 4 / 1000) if step else "",
        }
        error = 0
        for name, load in RUNTIMES.items():
            run = load(path)
            error = np.maximum(error, abs(apply(run, facts, values) - expected).max())
            row[name] = speed(n_frames, apply, run, facts, values)
        with threadpool_limits(1):
            if step:
                row["doae"] = speed(n_frames, streamed, model, values, facts["block"])
            else:
                row["doae"] = speed(n_frames, model.predict_proba, values)
        yield row | {"Largest error": f"{error:.0e}"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, nargs="+", default=[3, 12, 45])
    parser.add_argument("--frames", type=int, default=15_000)
    parser.add_argument("--quick", action="store_true", help="leave out the network")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "model.onnx")
        rows = [
            row
            for width in options.channels
            for row in measure(width, options.frames, options.quick, path)
        ]
    print_table(f"Times real time at {RATE} Hz, on one core", rows)
