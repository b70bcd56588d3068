"""Lays out results as the Markdown tables of docs/performance.md, so that nobody retypes a figure.

A table has a column for each device that was measured, and a dash where a contender took no part.
"""

from statistics import geometric_mean

from results import BROOK_ON, Row, devices_in, ratios_of

# The contender that each column shows, by the column's heading.
Columns = dict[str, str]

PEERS = {"Halide": "Halide", "Thrust": "Thrust with OpenMP", "OpenMP loop": "plain OpenMP loop"}
SIZES = {"large": "large", "odd": "large and odd", "small": "small enough for the cache"}


def figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.2f}" if value < 10 else f"{value:.1f}" if value < 100 else f"{value:.0f}"


def markdown(words: list[str], figures: list[str], rows: list[list[str]]) -> str:
    """Takes the headings of the columns of words, and those of the columns of figures."""
    rule = "|" + "---|" * len(words) + "--:|" * len(figures)
    heading, *lines = ("| " + " | ".join(cells) + " |" for cells in [words + figures, *rows])
    return "\n".join([heading, rule, *lines]) + "\n"


def brook_columns(rows: list[Row], option: str = "") -> Columns:
    if option:
        return {f"{each}, `{option}`": f"{BROOK_ON}{each}, {option}" for each in devices_in(rows)}
    return {each: BROOK_ON + each for each in devices_in(rows)}


def ratio_cells(row: Row, columns: Columns) -> list[str]:
    return [figure(row.ratio(contender)) for contender in columns.values()]


def mean_cells(rows: list[Row], columns: Columns) -> list[str]:
    ratios = (ratios_of(rows, contender).values() for contender in columns.values())
    return [figure(geometric_mean(each) if each else None) for each in ratios]


def worst_cells(rows: list[Row], columns: Columns) -> list[str]:
    def cell(ratios: dict[str, float]) -> str:
        worst = max(ratios, key=ratios.__getitem__)
        return f"{figure(ratios[worst])}, `{worst}`"

    return [cell(ratios_of(rows, contender)) for contender in columns.values()]


def baseline_cells(row: Row) -> list[str]:
    """Gives the name and the time of what the first device is compared with."""
    baseline = row.timing(row.timings[0].baseline)
    return [baseline.contender, figure(baseline.ms)] if baseline else ["-", "-"]


def summary(label: str, groups: dict[str, list[Row]], devices: list[str]) -> str:
    columns = {device: BROOK_ON + device for device in devices}
    headings = [f"{device}, {what}" for what in ("mean", "worst") for device in devices]
    lines = [
        [title, *mean_cells(rows, columns), *worst_cells(rows, columns)]
        for title, rows in groups.items()
    ]
    return markdown([label], headings, lines)


def by_size(rows: list[Row]) -> str:
    groups = {title: [row for row in rows if row.size == size] for size, title in SIZES.items()}
    return summary("Data", {title: own for title, own in groups.items() if own}, devices_in(rows))


def against_one_baseline(rows: list[Row]) -> str:
    columns = brook_columns(rows)
    lines = [
        [f"`{row.name}`", row.description, baseline_cells(row)[1], *ratio_cells(row, columns)]
        for row in rows
    ]
    return markdown(["Workload", "Work"], ["C++, ms", *columns], lines)


def against_named_baselines(rows: list[Row], peers: Columns) -> str:
    columns = brook_columns(rows) | peers
    lines = [
        [f"`{row.name}`", row.description, *baseline_cells(row), *ratio_cells(row, columns)]
        for row in rows
    ]
    return markdown(["Workload", "Work", "Baseline"], ["Baseline, ms", *columns], lines)


def with_contraction(rows: list[Row]) -> str:
    columns = brook_columns(rows, "--fast-math") | PEERS
    lines = [[f"`{row.name}`", *ratio_cells(row, columns)] for row in rows]
    lines.append(["geometric mean", *mean_cells(rows, columns)])
    return markdown(["Workload"], list(columns), lines)


def with_mean(rows: list[Row], headings: list[str]) -> str:
    columns = brook_columns(rows)
    lines = [[f"`{row.name}`", row.description, *ratio_cells(row, columns)] for row in rows]
    lines.append(["geometric mean", "", *mean_cells(rows, columns)])
    return markdown(headings, list(columns), lines)


def fusion_by_size(rows: list[Row]) -> str:
    """A row here is one program at one size on one device. Its description counts the sweeps."""
    cells: dict[str, dict[str, str]] = {}
    for row in rows:
        own = cells.setdefault(row.name, {"Sweeps": row.description})
        for device in devices_in([row]):
            own[f"{device}, {row.size}"] = figure(row.ratio(BROOK_ON + device))
    headings = list(next(iter(cells.values())))
    lines = [[name, *own.values()] for name, own in cells.items()]
    return markdown(["Program"], headings, lines)


def launch_costs(row: Row) -> str:
    brook = [each for each in row.timings if each.contender.startswith(BROOK_ON)]
    lines = [
        [each.contender.removeprefix(BROOK_ON), figure(each.ms), figure(each.ratio)]
        for each in brook
    ]
    return markdown(["Device"], ["A launch, µs", "Over a bare enqueue"], lines)
