"""A report as a table, as JSON and as a chart."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rowkey._compare.run import Report
from rowkey._runtime.extras import needs_extra
from rowkey.errors import InvalidValueError

_BASELINES = ("identity", "uuid4")


class _Figure(NamedTuple):
    field: str
    title: str
    shown: Callable[[float], str]


_FIGURES = (
    _Figure("rows_per_second", "Rows a second", "{:,.0f}".format),
    _Figure("log_bytes_per_row", "Log bytes a row", "{:,.0f}".format),
    _Figure("index_bytes", "Index size", lambda size: f"{size / 1e6:,.{1 + (size < 1e6)}f} MB"),
    _Figure("index_fill", "Index fill", "{:.0%}".format),
)


def _reported(report: Report) -> dict[_Figure, list[float]]:
    values = {each: [getattr(row, each.field) for row in report.results] for each in _FIGURES}
    return {figure: values[figure] for figure in _FIGURES if None not in values[figure]}


def as_table(report: Report) -> str:
    columns = [[cell.ljust(14) for cell in ["Kind", *(row.kind for row in report.results)]]]
    for figure, values in _reported(report).items():
        cells = [figure.title, *map(figure.shown, values)]
        columns.append([cell.rjust(len(figure.title) + 2) for cell in cells])
    return "\n".join([*map(" ".join, zip(*columns, strict=True)), "", *report.notes]).rstrip()


def as_json(report: Report) -> str:
    results = [result._asdict() for result in report.results]
    return json.dumps(report._asdict() | {"results": results}, indent=2)


def chart_writer(path: Path) -> Callable[[Report], None]:
    """Checks the path now, so that a long run does not end in an error."""
    with needs_extra("compare"):
        from matplotlib.figure import Figure

    if path.suffix.lower() not in (".png", ".svg", ".pdf") or not path.parent.is_dir():
        raise InvalidValueError(
            f"--chart takes a .png, .svg or .pdf in an existing folder, not {path}"
        )

    def write(report: Report) -> None:
        reported, kinds = _reported(report), [row.kind for row in report.results]
        chart = Figure(
            figsize=(1.5 + 2.6 * len(reported), 1.2 + 0.3 * len(kinds)), layout="constrained"
        )
        chart.suptitle(f"{report.database}, {report.rows:,} rows (baselines in grey)")
        panels = chart.subplots(1, len(reported), sharey=True, squeeze=False)[0]
        colours = ["#9a9a9a" if kind in _BASELINES else "#2a6fb0" for kind in kinds]
        for panel, (figure, values) in zip(panels, reported.items(), strict=True):
            bars = panel.barh(kinds, values, color=colours)
            panel.bar_label(bars, list(map(figure.shown, values)), padding=3, fontsize=9)
            panel.set(title=figure.title, xticks=[], xlim=(0, 1.45 * max(values) or 1))
            panel.spines[["top", "right", "bottom"]].set_visible(False)
        panels[0].invert_yaxis()
        chart.savefig(path, dpi=110)

    return write
