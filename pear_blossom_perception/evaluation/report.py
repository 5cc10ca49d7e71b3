"""True against counted flowers, and the rpm, along a simulated row."""

import base64
import io
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from ..arrays import Array
from ..canopy.load import FinishedMap
from ..files import write_whole

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>A simulated pear row</title>
<style>body {{ font-family: sans-serif; max-width: 60em; margin: auto; padding: 1em }}
img {{ width: 100% }} pre {{ overflow-x: auto }}</style>
<h1>A simulated pear row</h1>
<img alt="Flowers and rpm along the row" src="data:image/svg+xml;base64,{plot}">
<pre>{table}</pre>
{frame}
</html>
"""


@dataclass
class DriveRecord:
    """Places are metres along the row. `edges` divide it into trees.

    `rpm` has the spindle's place and speed.
    """

    flower_places: Array
    edges: Array
    counted: FinishedMap = field(default_factory=FinishedMap)
    rpm: list[tuple[float, float]] = field(default_factory=list)
    picture: Array | None = None

    def per_tree(self) -> tuple[Array, Array, Array]:
        """True flowers, counted flowers, and the mean rpm."""
        counted = _sums([(s.point[0], s.counts.sum()) for s in self.counted.seen], self.edges)
        samples = _sums([(place, 1) for place, _ in self.rpm], self.edges)
        mean_rpm = _sums(self.rpm, self.edges) / np.maximum(samples, 1)
        return np.histogram(self.flower_places, self.edges)[0], counted, mean_rpm

    def table(self) -> str:
        true, counted, rpm = self.per_tree()
        lines = [f"{'row (m)':>11}{'true':>7}{'counted':>9}{'mean rpm':>10}"]
        for index, (start, stop) in enumerate(zip(self.edges, self.edges[1:], strict=False)):
            place, bar = f"{start:g}-{stop:g}", "#" * round(rpm[index] / 10)
            lines.append(
                f"{place:>11}{true[index]:7}{counted[index]:9.0f}{rpm[index]:10.0f}  {bar}"
            )
        lines.append(f"{'total':>11}{true.sum():7}{counted.sum():9.0f}")
        lines.append(
            f"The camera counted {counted.sum() / max(true.sum(), 1):.0%} of the true flowers, "
            "which include the hidden ones."
        )
        return "\n".join(line.rstrip() for line in lines)


def _sums(pairs: list[tuple[float, float]], edges: Array) -> Array:
    places, values = np.reshape(pairs, (-1, 2)).T
    return np.histogram(places, edges, weights=values)[0]


def write_report(record: DriveRecord, folder: Path) -> Path:
    """One HTML file that needs no other."""
    frame = ""
    if record.picture is not None:
        jpeg = base64.b64encode(cv2.imencode(".jpg", record.picture)[1].tobytes()).decode()
        frame = f'<img alt="An annotated frame" src="data:image/jpeg;base64,{jpeg}">'
    plot = base64.b64encode(_plot(record)).decode()
    path = folder / "report.html"
    write_whole(path, _PAGE.format(plot=plot, table=record.table(), frame=frame).encode())
    return path


def _plot(record: DriveRecord) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure((9, 5), layout="constrained")
    load, speed = figure.subplots(2, sharex=True)
    true, counted, _ = record.per_tree()
    load.stairs(true, record.edges, fill=True, color="#cfe3c4", label="true")
    load.stairs(counted, record.edges, color="#1f5c2e", linewidth=2, label="counted")
    load.set(ylabel="flowers per tree")
    load.legend()
    speed.plot(*np.reshape(record.rpm, (-1, 2)).T, color="#8a3b12")
    speed.set(xlabel="along the row (m)", ylabel="spindle rpm", xlim=record.edges[[0, -1]])
    svg = io.BytesIO()
    figure.savefig(svg, format="svg")
    return svg.getvalue()
