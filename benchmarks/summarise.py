#!/usr/bin/env python3
"""Turns the results that `./dev bench` saves in a folder into performance.svg and tables.md there.

The headline covers every workload that has a hand-written baseline, so it needs the results of two
benchmarks. Each other table needs one, and is left out if that has not run.
"""

import argparse
import re
import shutil
import sys
from pathlib import Path

import tables
from chart import draw_chart
from results import Row, devices_in, load


def rows_in(folder: Path, name: str) -> list[Row]:
    path = folder / f"{name}.json"
    return load(path) if path.exists() else []


def write_headline(folder: Path) -> dict[str, str]:
    """Draws the chart, and gives the table of means."""
    applications = rows_in(folder, "applications")
    tuned = [row for row in rows_in(folder, "tuned") if row.is_headline and row.size == "large"]
    # On CUDA the tuned workloads are compared with libraries, and not with hand-written C++.
    shared = [each for each in devices_in(tuned) if each in devices_in(applications)]
    devices = [each for each in shared if not each.startswith("cuda")]
    if not devices:
        return {}
    groups = {
        f"{len(applications)} applications, against plain OpenMP C++": applications,
        f"{len(tuned)} tuned workloads, against C++ with SIMD intrinsics": tuned,
    }
    (folder / "performance.svg").write_text(draw_chart(groups, devices), encoding="utf-8")
    everything = {f"all {len(applications + tuned)}": applications + tuned}
    return {"headline": tables.summary("Workloads", everything | groups, devices)}


def tables_of_tuned(rows: list[Row]) -> dict[str, str]:
    """The program `bench` also times collectives and a launch, which have only one size."""
    made = {}
    large = [row for row in rows if row.size == "large"]
    workloads = [row for row in large if any("--fast-math" in t.contender for t in row.timings)]
    launches = [row for row in large if row.name == "launch"]
    collectives = [row for row in large if row not in workloads + launches]
    if workloads:
        made["tuned"] = tables.against_named_baselines(workloads, {})
    if headline := [row for row in workloads if row.is_headline]:
        made["sizes"] = tables.by_size([row for row in rows if row.is_headline])
        made["peers"] = tables.with_contraction(headline)
    if launches:
        made["launch"] = tables.launch_costs(launches[0])
    if collectives:
        peers = {"Thrust": "Thrust with OpenMP", "Boost.Compute": "Boost.Compute on opencl"}
        made["collectives"] = tables.against_named_baselines(collectives, peers)
    return made


def other_tables(folder: Path) -> dict[str, str]:
    made = tables_of_tuned(rows_in(folder, "tuned"))
    if rows := rows_in(folder, "applications"):
        made["applications"] = tables.against_one_baseline(rows)
    for suite in ("assorted", "everyday", "fields", "trades", "crafts"):
        if rows := rows_in(folder, suite):
            made[suite] = tables.with_mean(rows, ["Workload", "Work"])
    if rows := rows_in(folder, "fusion"):
        made["fusion"] = tables.fusion_by_size(rows)
    if rows := rows_in(folder, "applications-fusion"):
        made["applications-fusion"] = tables.with_mean(rows, ["Workload", "Work"])
    if rows := rows_in(folder, "spellings"):
        made["spellings"] = tables.with_mean(rows, ["Computation", "Spellings"])
    return made


def labelled(name: str, table: str) -> str:
    return f"<!-- table {name} -->\n{table}"


def update_page(page: Path, made: dict[str, str], folder: Path) -> None:
    """Refuses to update only some tables, which would mix the figures of different runs."""
    old_table = re.compile(r"<!-- table (\S+) -->\n(?:\|.*\n)+")
    text = page.read_text(encoding="utf-8")
    if missing := [name for name in old_table.findall(text) if name not in made]:
        sys.exit(f"error: {folder} lacks the results for these tables: {', '.join(missing)}")
    text = old_table.sub(lambda match: labelled(match[1], made[match[1]]), text)
    page.write_text(text, encoding="utf-8")
    shutil.copyfile(folder / "performance.svg", page.with_suffix(".svg"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--update", type=Path, metavar="PAGE", help="also replace the page's tables and its chart"
    )
    request = parser.parse_args()
    made = write_headline(request.folder) | other_tables(request.folder)
    if not made:
        sys.exit(f"error: {request.folder} holds no results")
    text = "\n".join(labelled(name, table) for name, table in made.items())
    (request.folder / "tables.md").write_text(text, encoding="utf-8")
    print(made.get("headline", "There is no chart, which needs both groups on cpu or opencl.\n"))
    print(f"The results and their tables are in {request.folder}.")
    if request.update:
        update_page(request.update, made, request.folder)


if __name__ == "__main__":
    main()
