"""The report's plots of one row."""

import io
import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import uniform_filter1d

from ..arrays import Array
from ..canopy.load import Stretch
from ..canopy.row_map import STRETCH_M
from ..thinning.dose import visibility_at
from .accuracy import HandCount
from .log import DriveLog

_GREEN, _BROWN, _GREY = "#1f6b35", "#a04a14", "#888888"


def plot_row(
    log: DriveLog, row: int, stretches: dict[int, Stretch | None], known: Sequence[HandCount]
) -> bytes:
    """Load, rpm and the canopy's density, as a PNG file."""
    figure = Figure((6.4, 6.4), 170, layout="constrained")
    load, speed, canopy = figure.subplots(3, sharex=True)
    edges = np.arange(min(stretches), max(stretches) + 2) * STRETCH_M
    middles, heights = edges[1:] - STRETCH_M / 2, log.band_edges_m[row]
    unknown = np.full(len(heights) - 1, np.nan)
    counts = np.array(
        [
            s.counts.sum(1) if s and len(s.counts) == len(unknown) else unknown
            for s in stretches.values()
        ]
    )

    settings = log.settings
    counted = _averaged(counts.sum(1) / STRETCH_M, round(settings.tree_spacing_m / STRETCH_M))
    load.plot(middles, counted, color=_GREEN, alpha=0.45, label="counted")
    load.plot(middles, counted / visibility_at(counted, settings), color=_GREEN, label="estimated")
    load.axhline(settings.target, color="black", linestyle="--", linewidth=1, label="target")
    if own := [count for count in known if count.row == row]:
        starts, stops, flowers, _ = np.array(own).T
        load.hlines(flowers / (stops - starts), starts, stops, _BROWN, label="true")
    load.set(ylabel="flowers per metre", ylim=(0, None))

    for means, name, style in (
        (log.recommended_rpm, "recommended", {"color": _GREY, "linewidth": 3, "alpha": 0.5}),
        (log.rpm, "commanded", {"color": _BROWN}),
        (log.robots_rpm, "the robot's own", {"color": "C0", "linestyle": ":"}),
    ):
        if means:
            speed.plot(middles, [means[row, index] for index in stretches], label=name, **style)
    speed.set(ylabel="spindle rpm", ylim=(-5, None))
    for axes in (load, speed):
        axes.fill_between(
            middles,
            0,
            1,
            np.isnan(counted),
            color="red",
            alpha=0.12,
            linewidth=0,
            transform=axes.get_xaxis_transform(),
        )
        if axes.get_legend_handles_labels()[0]:
            axes.legend(ncol=4, loc="lower left", bbox_to_anchor=(0, 0.98), frameon=False)

    # No more columns than the picture has pixels.
    step = math.ceil(len(counts) / 800)
    density = _averaged(counts, max(step, 2))[::step] / STRETCH_M / np.diff(heights).clip(0.05)
    columns = np.append(edges[:-1:step], edges[-1])
    canopy.set_facecolor("#fbe0e0")
    mesh = canopy.pcolormesh(
        columns, heights, np.ma.masked_invalid(density.T), cmap="Greens", vmin=0
    )
    canopy.set(xlabel="along the row (m)", ylabel="height (m)", xlim=edges[[0, -1]])
    figure.colorbar(mesh, ax=canopy, label="counted per m²", location="top", shrink=0.5, aspect=30)
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


def _averaged(values: Array, window: int) -> Array:
    """Over the seen stretches in each window. An unseen one stays NaN."""
    seen = ~np.isnan(values)
    sums, shares = (
        uniform_filter1d(part, window, 0) for part in (np.nan_to_num(values), 1.0 * seen)
    )
    return np.where(seen, sums / np.maximum(shares, 1e-9), np.nan)
