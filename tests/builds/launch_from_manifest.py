"""Runs a map, a reduction and each kind of collective, knowing only what docs/interop.md says."""

import json
import operator
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

HEIGHT, WIDTH = 37, 3001
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "&&": lambda a, b: a and b,
    "||": lambda a, b: a or b,
    "!": operator.not_,
    "?": lambda test, a, b: a if test else b,
    "min": min,
    "max": max,
}

manifest = json.loads(Path(sys.argv[1]).read_text())
assert (manifest["format"], manifest["version"]) == ("freshet-manifest", 2)
(file,) = manifest["files"]
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, Path(file["name"]).read_text()).build(file["options"] + " -w")
entry_points = {entry["name"]: entry["parameters"] for entry in file["entry_points"]}


def point(*sizes):
    return dict(zip("xyzw", (*sizes, 1, 1, 1), strict=False))


def box(size, extent):
    return {"origin": point(0, 0, 0, 0), "size": size, "extent": extent}


def packed(value):
    if isinstance(value, dict):
        return b"".join(map(packed, value.values()))
    return np.int64(value).tobytes()


class Memory:
    def __init__(self, array):
        self.array = array
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        self.buffer = cl.Buffer(context, flags, hostbuf=array)

    def read(self, dtype):
        result = np.empty(self.array.nbytes, np.uint8)
        cl.enqueue_copy(queue, result, self.buffer)
        return result.view(dtype)


class Runtime:
    """Answers a driver's requests."""

    def layout(self, stream):
        height, width = stream.array.shape
        size = stream.array.size
        return {"extent": point(width, height), "stride": point(1, width, size, size), "offset": 0}

    def capacity(self, stream):
        return stream.array.size

    def group_size(self, _entry, wanted):
        return wanted

    def allocate(self, count, size):
        return Memory(np.zeros(count * size, np.uint8))

    def room_for(self, stream, count):
        return self.allocate(count, stream.array.itemsize)

    def relay_if(self, _is_wanted):
        return 0

    def read(self, numbers, at):
        return int(numbers.read(np.int64)[at])

    def deliver(self, *buffers):
        self.result = buffers[0].read(np.int32)

    def deliver_pushes(self, room, count):
        self.result = room.read(np.int32)[:count]


def launch(name, groups, size, arguments):
    passed = []
    for parameter, value in zip(entry_points[name], arguments, strict=True):
        if isinstance(value, np.ndarray):
            passed.append(value.tobytes().ljust(parameter["bytes"], b"\0"))
        else:
            passed.append(value.buffer if parameter["is_buffer"] else packed(value))
    cl.Kernel(program, name)(queue, (groups * size,), (size,), *passed)


class Call:
    """One call of one of the manifest's functions."""

    def __init__(self, runtime, name, arguments):
        self.runtime = runtime
        self.function = manifest["functions"][name]
        self.variables = dict(zip(self.function["parameters"], arguments, strict=True))
        self.result = self.run(self.function["steps"])

    def value(self, e):
        match e:
            case int():
                return e
            case str():
                return self.variables[e]
            case dict():
                return {field: self.value(part) for field, part in e.items()}
            case [".", whole, field]:
                return self.value(whole)[field]
            case ["call", name, *arguments]:
                callee = Call(self.runtime, name, [self.value(each) for each in arguments])
                for given, own in zip(arguments, callee.function["parameters"], strict=True):
                    if isinstance(callee.variables[own], Memory):
                        self.variables[given] = callee.variables[own]
                return callee.result
            case ["group_size", entry, wanted]:
                return self.runtime.group_size(entry, self.value(wanted))
        word, *operands = e
        return (OPERATORS.get(word) or getattr(self.runtime, word))(*map(self.value, operands))

    def run(self, steps):
        for step in steps:
            result = None
            match step:
                case ["set", name, e]:
                    self.variables[name] = self.value(e)
                case ["if", test, then, otherwise]:
                    result = self.run(then if self.value(test) else otherwise)
                case ["while", test, body]:
                    while self.value(test):
                        self.run(body)
                case ["return", e]:
                    result = self.value(e)
                case ["launch", name, groups, size, arguments]:
                    launch(name, self.value(groups), self.value(size), map(self.value, arguments))
                case _:
                    self.value(step)
            if result is not None:
                return result
        return None


def call(schedule, name, swept, *arguments, block=None):
    """Gives what the driver delivered, if anything."""
    global calls
    calls += 1
    (kernel,) = (each for each in manifest["kernels"] if each["calls"] == [name])
    height, width = swept.shape
    whole = point(width, height)
    block = block or whole
    length = width if name == "streamScan" else block["x"] * block["y"]
    sweep = {
        "box": box(block, whole),
        "elements": swept.size,
        "results": swept.size // length,
        "length": length,
        "cores": 2,
        "is_dense": 1,
        "groups_may_wait": 0,
    }
    runtime = Runtime()
    runtime.result = None
    Call(runtime, kernel["drivers"][schedule], [sweep, *arguments])
    return runtime.result


def same(found, wanted):
    np.testing.assert_array_equal(found.ravel(), wanted.ravel())


calls = 0
numbers = (np.arange(HEIGHT * WIDTH, dtype=np.int32) * 7 % 1009).reshape(HEIGHT, WIDTH)
reals = numbers.astype(np.float32)
for schedule in ("cpu", "gpu"):
    y = Memory(np.zeros_like(reals))
    call(schedule, "scale", reals, Memory(reals), np.array([1, 0, 2], np.float32), y)
    same(y.read(np.float32), 2 * reals + 1)
    call(schedule, "above", reals, Memory(reals), y)
    same(y.read(np.float32), np.vstack([reals[:1], reals[:-1]]))

    x = Memory(numbers)
    same(call(schedule, "sum", numbers, x), numbers.sum())
    same(call(schedule, "sum", numbers, x, block=point(1, HEIGHT)), numbers.sum(axis=0))
    same(call(schedule, "odd", numbers, x, x), numbers[numbers % 2 == 1])
    call(schedule, "streamScan", numbers, x, y)
    same(y.read(np.int32), numbers.cumsum(axis=1))
    bins = Memory(np.zeros((1, 1009), np.int32))
    call(schedule, "streamScatter", numbers, x, x, bins)
    same(bins.read(np.int32), np.bincount(numbers.ravel(), numbers.ravel()))
    same(call(schedule, "streamSort", numbers.reshape(1, -1), x), np.sort(numbers.ravel()))
print(calls, "calls ran")
