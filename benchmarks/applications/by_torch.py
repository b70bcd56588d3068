#!/usr/bin/env python3
"""Times the applications in PyTorch, on a GPU if there is one.

usage: by_torch.py NAME...

Prints `NAME BEST_MS CHECKSUM...` for each name that torch_workloads.py knows. The sizes and the
number of turns are read from harness.h, and the clock and the checksum follow it.

Compiling takes far longer than running, so the workloads are dealt out to worker processes that
compile side by side. Only when all have finished is each workload timed, alone, by the worker that
compiled it. This process gives the orders and the workers share no lock, so a worker that dies
fails its own workloads and holds up no other. Inputs are made anew for the timing, so that a
waiting worker keeps no data on the device.
"""

import gc
import multiprocessing
import os
import re
import sys
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path

import torch  # type: ignore[import-not-found]
from torch_workloads import DEVICE, WORKLOADS, Work

HARNESS = Path(__file__).with_name("harness.h")
MOST_WORKERS = 8  # each has its own context and inputs on the device


def macro(name: str) -> str:
    """The body of a one-line macro of harness.h."""
    found = re.search(rf"^#define {name} (.*?)\s*(//.*)?$", HARNESS.read_text(), re.MULTILINE)
    if not found:
        raise LookupError(f"{HARNESS.name} does not define {name}")
    return found[1]


def integer(text: str) -> int:
    """The value of `N` or of `N << M`."""
    base, _, shift = text.partition("<<")
    return int(base) << int(shift or 0)


def sizes(name: str) -> list[int]:
    """The values of a macro that is a list of `sized(usual, large)` and `sized(n)`."""
    choice = -1 if "SUITE_LARGE" in os.environ else 0
    calls = re.findall(r"sized\((.*?)\)", macro(name))
    return [integer(arguments.split(",")[choice]) for arguments in calls]


def checksum(result: torch.Tensor) -> float:
    """The position-weighted sum that harness.h reports."""
    values = result.flatten()
    return float(sum((1 + i) * values[i::7].abs().sum(dtype=torch.float64) for i in range(7)))


def synchronize() -> None:
    if DEVICE == "cuda":
        torch.cuda.synchronize()


@contextmanager
def worker_task() -> Iterator[None]:
    """Gives device memory back afterwards, and passes a failure on as text."""
    try:
        yield
    except Exception:
        # Some of PyTorch's exceptions cannot be unpickled, which would break the worker's pool.
        raise RuntimeError(traceback.format_exc()) from None
    finally:
        gc.collect()
        torch.cuda.empty_cache()


def warmed_up(name: str) -> Work:
    """Makes the inputs and runs once, which compiles if this process has not done so yet."""
    set_up, size_macro = WORKLOADS[name]
    work = set_up(*sizes(size_macro))
    work()
    synchronize()
    return work


def elapsed_ms(work: Work) -> float:
    started = time.perf_counter()
    work()
    synchronize()
    return (time.perf_counter() - started) * 1e3


def result_line(name: str, work: Work) -> str:
    best_ms = min(elapsed_ms(work) for _ in range(integer(macro("REPEATS"))))
    return " ".join([name, f"{best_ms:.4f}", *(f"{checksum(result):.12g}" for result in work())])


def compile_in_worker(name: str) -> None:
    with worker_task():
        warmed_up(name)


def time_in_worker(name: str) -> str:
    with worker_task():
        return result_line(name, warmed_up(name))


def main(arguments: list[str]) -> int:
    names = [name for name in dict.fromkeys(arguments) if name in WORKLOADS]
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"  # the workers fill the cores already
    worker_count = max(1, min(MOST_WORKERS, len(os.sched_getaffinity(0)) // 2, len(names)))
    spawning = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
    status = 0
    with ExitStack() as stack:
        workers = [
            stack.enter_context(ProcessPoolExecutor(1, spawning)) for _ in range(worker_count)
        ]
        worker_of = dict(zip(names, cycle(workers)))
        compilations = {name: worker_of[name].submit(compile_in_worker, name) for name in names}
        wait(compilations.values())
        for name in names:
            try:
                compilations[name].result()
                print(worker_of[name].submit(time_in_worker, name).result(), flush=True)
            except Exception as error:
                print(f"{name} failed: {error}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
