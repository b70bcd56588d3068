"""Reads and writes the benchmarks' results.

Every benchmark saves the JSON that report.cpp defines, so that one script can summarise them all,
and can do so again without timing anything.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

BROOK_ON = "Brook on "


@dataclass(frozen=True)
class Timing:
    contender: str
    ms: float
    baseline: str = ""
    ratio: float | None = None  # to the baseline's time


@dataclass(frozen=True)
class Row:
    name: str
    description: str
    timings: list[Timing]
    size: str = "large"
    is_headline: bool = False

    def timing(self, contender: str) -> Timing | None:
        return next((each for each in self.timings if each.contender == contender), None)

    def ratio(self, contender: str) -> float | None:
        timing = self.timing(contender)
        return timing.ratio if timing else None


def devices_in(rows: list[Row]) -> list[str]:
    """Gives the devices that Brook ran on, in the order of the results."""
    contenders = (timing.contender.partition(",")[0] for row in rows for timing in row.timings)
    brook = (each.removeprefix(BROOK_ON) for each in contenders if each.startswith(BROOK_ON))
    return list(dict.fromkeys(brook))


def ratios_of(rows: list[Row], contender: str) -> dict[str, float]:
    """Gives the contender's ratio by the name of each row that it took part in."""
    return {row.name: ratio for row in rows if (ratio := row.ratio(contender))}


def save(rows: list[Row], path: Path) -> None:
    path.write_text(json.dumps({"rows": [asdict(row) for row in rows]}, indent=1) + "\n")


def load(path: Path) -> list[Row]:
    rows = json.loads(path.read_text())["rows"]
    return [Row(**row | {"timings": [Timing(**each) for each in row["timings"]]}) for row in rows]
