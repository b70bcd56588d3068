#!/usr/bin/env python3
"""Times Brook programs side by side with something else, and checks that both give one answer.

  baseline     each workload against the suite's baseline.cpp
  fusion       each workload, and those of probes/tempting.br, against its --no-fuse build
  spellings    the slowest spelling of each computation in probes/spellings.br against the fastest

The programs take turns, so that a change in the machine's load touches all alike. The translator is
$FRESHET, or else the freshet on PATH. The status is 1 if an answer is wrong or a program fails, and
never depends on a time.
"""

import argparse
import math
import operator
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

import results
import suite

ROUNDS = 3

# Sums may be grouped otherwise, and maths libraries differ in their last bits.
CHECKSUM_TOLERANCE = 2e-5  # of the checksum
VALUE_TOLERANCE = 2e-5  # of the largest value


@dataclass(frozen=True)
class Contender:
    label: str
    program: Path
    workload: str


@dataclass(frozen=True)
class Contest:
    name: str
    description: str
    contenders: list[Contender]  # the last one's answer is taken as right
    timings: list[results.Timing] = field(default_factory=list)


def choose(sources: list[Path], names: list[str]) -> dict[Path, dict[str, str]]:
    """Gives the named workloads, or all, by their source. A computation names all its spellings."""
    chosen: dict[Path, dict[str, str]] = {}
    unknown = set(names)
    for source in sources:
        for name, description in suite.workloads_in(source).items():
            chosen_by = name.partition("-")[0] if source.stem == "spellings" else name
            if not names or chosen_by in names:
                chosen.setdefault(source, {})[name] = description
                unknown.discard(chosen_by)
    if unknown or not chosen:
        raise suite.SuiteError(" ".join(["the suite has no workload", *sorted(unknown)]))
    return chosen


def against_baseline(request: argparse.Namespace, folder: Path) -> Iterator[Contest]:
    chosen = choose(sorted(request.suite.glob("*.br")), request.names)
    baseline = suite.build_baseline(request.suite / "baseline.cpp", folder)
    for source, workloads in chosen.items():
        brook = suite.build_brook(source, folder, request.devices)
        for name, description in workloads.items():
            pair = [Contender("Brook", brook, name), Contender("C++", baseline, name)]
            yield Contest(name, description, pair)


def against_unfused(request: argparse.Namespace, folder: Path) -> Iterator[Contest]:
    sources = [*sorted(request.suite.glob("*.br")), *request.suite.glob("probes/tempting.br")]
    for source, workloads in choose(sources, request.names).items():
        fused = suite.build_brook(source, folder, request.devices)
        unfused = suite.build_brook(source, folder, request.devices, "--no-fuse")
        for name, description in workloads.items():
            pair = [Contender("fused", fused, name), Contender("unfused", unfused, name)]
            yield Contest(name, description, pair)


def among_spellings(request: argparse.Namespace, folder: Path) -> Iterator[Contest]:
    sources = list(request.suite.glob("probes/spellings.br"))
    for source, workloads in choose(sources, request.names).items():
        program = suite.build_brook(source, folder, request.devices)
        spellings: dict[str, list[Contender]] = {}
        for name in workloads:
            computation, _, spelling = name.partition("-")
            spellings.setdefault(computation, []).append(Contender(spelling, program, name))
        for computation, contenders in spellings.items():
            yield Contest(computation, ", ".join(each.label for each in contenders), contenders)


COMPARISONS = {
    "baseline": against_baseline,
    "fusion": against_unfused,
    "spellings": among_spellings,
}


def agree(given: suite.Output, wanted: suite.Output) -> bool:
    """A checksum misses a few wrong values among millions, so the values are compared too."""
    if (len(given.checksums), len(given.values)) != (len(wanted.checksums), len(wanted.values)):
        return False
    checksums = zip(given.checksums, wanted.checksums, strict=True)
    if not all(math.isclose(a, b, rel_tol=CHECKSUM_TOLERANCE) for a, b in checksums):
        return False
    if given.values == wanted.values:
        return True
    gap: float = max(map(abs, map(operator.sub, given.values, wanted.values)))
    return gap <= VALUE_TOLERANCE * max(max(wanted.values), -min(wanted.values))


def hold(contest: Contest, device: str, arguments: list[str]) -> tuple[dict[str, float], bool]:
    """Gives each contender's best time by its label, and whether all gave the same answer."""
    best = {each.label: math.inf for each in contest.contenders}
    is_right = True
    for turn in range(1, ROUNDS + 1):
        outputs = [
            suite.run(
                each.program, [each.workload, *arguments], device, wants_values=turn == ROUNDS
            )
            for each in contest.contenders
        ]
        is_right &= all(agree(output, outputs[-1]) for output in outputs[:-1])
        for label, output in zip(best, outputs, strict=True):
            best[label] = min(best[label], output.ms)
    return best, is_right


def compare_on(device: str, contests: list[Contest], request: argparse.Namespace) -> bool:
    """Prints the ratios and adds them to the contests. Gives whether every answer was right."""
    ratios = {}
    all_right = True
    for contest in contests:
        times, is_right = hold(contest, device, request.argument)
        all_right &= is_right
        labels = list(times)
        if request.comparison == "spellings":
            labels.sort(key=times.__getitem__, reverse=True)
        ours, theirs = labels[0], labels[-1]
        ratios[contest.name] = ratio = times[ours] / times[theirs]
        contest.timings.append(
            results.Timing(results.BROOK_ON + device, times[ours], theirs, ratio)
        )
        contest.timings.append(results.Timing(theirs, times[theirs]))
        quotient = " / ".join(f"{label} {times[label]:.2f} ms" for label in (ours, theirs))
        verdict = "" if is_right else " WRONG"
        print(f"{device} {contest.name}: {quotient} = {ratio:.2f}{verdict}", flush=True)
    worst = max(ratios, key=ratios.__getitem__)
    mean = geometric_mean(ratios.values())
    print(f"{device}: geometric mean {mean:.2f}, worst {ratios[worst]:.2f} ({worst})", flush=True)
    return all_right


def parse_request() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("comparison", choices=COMPARISONS)
    parser.add_argument("names", nargs="*", help="the workloads to run; by default all")
    parser.add_argument(
        "-t",
        dest="devices",
        type=lambda text: text.split(",") if text else [],
        help="such as cpu,opencl:1; by default cpu, and opencl if there is such a device",
    )
    parser.add_argument(
        "--suite",
        type=Path,
        default=Path(__file__).parent / "applications",
        help="another folder of workloads, laid out as suite.py describes",
    )
    parser.add_argument(
        "--argument", action="append", default=[], help="a further argument for its programs"
    )
    parser.add_argument("-o", dest="output", type=Path, help="save the results, for summarise.py")
    return parser.parse_intermixed_args()


def compare(request: argparse.Namespace) -> bool:
    if not request.devices:
        has_opencl = "\nopencl" in "\n" + suite.freshet("devices")
        request.devices = ["cpu", "opencl"] if has_opencl else ["cpu"]
    with tempfile.TemporaryDirectory() as folder:
        contests = list(COMPARISONS[request.comparison](request, Path(folder)))
        verdicts = [compare_on(device, contests, request) for device in request.devices]
    if all(verdicts) and request.output:
        rows = [results.Row(each.name, each.description, each.timings) for each in contests]
        results.save(rows, request.output)
    return all(verdicts)


if __name__ == "__main__":
    try:
        sys.exit(0 if compare(parse_request()) else "error: the answers marked WRONG differ")
    except suite.SuiteError as error:
        sys.exit(f"error: {error}")
