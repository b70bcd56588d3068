"""Builds and runs the programs of a suite, such as the one in applications/.

The programs are ordinary ones with a main, built as a user would build them, so any Freshet binary
can be measured without Meson. A suite is a folder that holds these files:

    *.br                   workloads, each chosen in main by `strcmp(argv[1], "NAME")`; a comment
                           on that line describes it
    baseline.cpp           the same workloads in C++
    probes/tempting.br     workloads that only `compare.py fusion` runs
    probes/spellings.br    workloads named COMPUTATION-SPELLING

For each of its results, a program prints a line with its best time in milliseconds and a checksum.
It may also append the values, as floats, to the file that SUITE_DUMP names.
"""

import os
import re
import subprocess
from array import array
from dataclasses import dataclass
from pathlib import Path

# Those that `freshet build` gives to kernels.
BASELINE_FLAGS = (
    "-std=c++17 -O3 -march=native -fopenmp -ffp-contract=off -fno-math-errno -fno-trapping-math"
)


class SuiteError(Exception):
    """A program could not be built or run."""


@dataclass(frozen=True)
class Output:
    ms: float
    checksums: list[float]
    values: "array[float]"


def output_of(command: list[str], environment: dict[str, str] | None = None) -> str:
    try:
        return subprocess.check_output(command, env=os.environ | (environment or {}), text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SuiteError(error) from error


def freshet(*arguments: str) -> str:
    return output_of([os.environ.get("FRESHET", "freshet"), *arguments])


def workloads_in(source: Path) -> dict[str, str]:
    """Gives each workload's description by its name."""
    pattern = r'strcmp\(argv\[1\], "([\w-]+)"\)(?:.*// (.*))?'
    return dict(re.findall(pattern, source.read_text()))


def build_brook(source: Path, folder: Path, devices: list[str], *options: str) -> Path:
    program = folder / (source.stem + "".join(options))
    targets = ",".join(sorted({device.partition(":")[0] for device in devices}))
    freshet("build", str(source), "-w", "-t", targets, *options, "-o", str(program))
    return program


def build_baseline(source: Path, folder: Path) -> Path:
    program = folder / "baseline-c++"
    output_of(["g++", *BASELINE_FLAGS.split(), str(source), "-o", str(program)])
    return program


def run(program: Path, arguments: list[str], device: str, *, wants_values: bool) -> Output:
    dump = program.with_name("values")
    environment = {"FRESHET_DEVICE": device} | ({"SUITE_DUMP": str(dump)} if wants_values else {})
    words = output_of([str(program), *arguments], environment).split()
    if not words:
        raise SuiteError(f"{program.name} printed no result for {arguments[0]}")
    values = array("f", dump.read_bytes() if dump.exists() else b"")
    dump.unlink(missing_ok=True)
    return Output(float(words[0]), [float(word) for word in words[1::2]], values)
