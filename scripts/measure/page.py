"""Tables, verdicts and plots, and their places in docs/benchmarks.md."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import click

from noc_core.filesystems import files

NOT_RUN = "not run"
Curve = Sequence[tuple[float, float]]


def shown(value: float | None, form: str = ",.0f") -> str:
    return "-" if value is None else NOT_RUN if math.isnan(value) else format(value, form)


def mean_and_range(values: Sequence[float], form: str = ",.0f") -> str:
    """The mean, and half of the range."""
    mean = sum(values) / len(values)
    return NOT_RUN if math.isnan(mean) else f"{mean:{form}} ± {(max(values) - min(values)) / 2:{form}}"


def median_and_range(values: Sequence[float], form: str = ",.0f") -> str:
    if math.isnan(sum(values)):
        return NOT_RUN
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def verdict(value: float, form: str, holds: bool | None) -> str:
    """A claim's figure. `holds` is None if the figure is within the noise."""
    word = "unclear" if holds is None else "holds" if holds else "**fails**"
    return NOT_RUN if math.isnan(value) else f"{value:{form}}, {word}"


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], labels: int = 1) -> str:
    """The first `labels` columns are text, and the rest figures."""
    rule = ["---"] * labels + ["--:"] * (len(header) - labels)
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, rule, *rows])


def plot(path: Path, panels: Mapping[str, Mapping[str, Curve]], across: str, up: str) -> str:
    """Draws panels of named curves over a logarithmic axis, and returns the image's Markdown."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullFormatter

    figure = Figure(figsize=(3.6 + 2 * len(panels), 3), layout="constrained")
    lines = {}
    for axes, (title, curves) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        axes.set(title=title, xlabel=across)
        for colour, (name, curve) in enumerate(curves.items()):
            if points := [point for point in curve if not math.isnan(sum(point))]:
                (lines[name],) = axes.semilogx(*zip(*points, strict=True), "o-", color=f"C{colour}", ms=4)
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_formatter=NullFormatter())
        axes.xaxis.set_major_formatter("{x:g}")
    if not lines:
        return ""
    figure.axes[0].set_ylabel(up)
    figure.legend(list(lines.values()), list(lines), loc="outside right center", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=80)
    return f"![{up} against {across}]({path.parent.name}/{path.name})"


def write_section(page: Path, name: str, text: str) -> None:
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    pattern = re.compile(f"{begin}.*?{end}", re.DOTALL)
    changed, places = pattern.subn(lambda _: f"{begin}\n{text}\n{end}", page.read_text(encoding="utf-8"))
    if places != 1:
        raise click.ClickException(f"{page} must hold the lines {begin} and {end} once. Put them back.")
    files.publish(str(page), changed.encode())
