"""Runs every entry point that has a launch rule, knowing only what docs/interop.md says."""

import json
import math
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

TYPES = {"float": np.float32, "int": np.int32, "uint": np.uint32, "long": np.int64}
HEIGHT, WIDTH = 37, 3001

manifest = json.loads(Path(sys.argv[1]).read_text())
assert (manifest["format"], manifest["version"]) == ("freshet-manifest", 1)
(file,) = manifest["files"]
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, Path(file["name"]).read_text()).build(file["options"] + " -w")


def buffer(array):
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    return cl.Buffer(context, flags, hostbuf=array)


def launch(entry, source, constant=None):
    height, width = source.shape
    names = {"count": source.size, "width": width, "results": 1, "ceil": math.ceil}
    groups = int(eval(entry["launch"]["groups"], names))
    extent = [width, height, 1, 1]
    layout = extent + [1, width, source.size, source.size, 0]
    arguments, streams = [], 0
    for parameter in entry["parameters"]:
        role = parameter["role"]
        streams += role in ("input", "gather", "output")
        if role in ("input", "gather"):
            arguments.append(buffer(source))
        elif role in ("output", "scratch-output"):
            shape = source.shape if role == "output" else (1, groups)
            result = np.zeros(shape, TYPES[parameter["type"]])
            arguments.append(written := buffer(result))
        elif role == "constant":
            arguments.append(constant.tobytes().ljust(parameter["bytes"], b"\0"))
        elif role == "layouts":
            arguments.append(buffer(np.array(layout * streams, np.int64)))
        elif role == "box":
            arguments.append(buffer(np.array([0] * 4 + extent + extent, np.int64)))
        else:
            arguments.append(TYPES[parameter["type"]](eval(parameter["value"], names)))
    size = entry["launch"]["group_size"]
    cl.Kernel(program, entry["name"])(queue, (groups * size,), (size,), *arguments)
    cl.enqueue_copy(queue, result, written)
    return result


numbers = (np.arange(HEIGHT * WIDTH, dtype=np.int32) % 1009).reshape(HEIGHT, WIDTH)
reals = numbers.astype(np.float32)
entries = [entry for entry in file["entry_points"] if entry["launch"]]
for entry in entries:
    if entry["kernel"] == "scale":
        result = launch(entry, reals, np.array([1, 0, 2], np.float32))
        np.testing.assert_array_equal(result, 2 * reals + 1)
    elif entry["kernel"] == "above":
        np.testing.assert_array_equal(launch(entry, reals), np.vstack([reals[:1], reals[:-1]]))
    else:
        partials = launch(entry, numbers)
        while partials.size > 1:
            partials = launch(entry, partials)
        assert partials[0, 0] == numbers.sum()
print(len(entries), "entry points ran")
