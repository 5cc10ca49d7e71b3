"""The fits, their uncertainty and their data, as a picture."""

import io

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .dose_curve import DoseCurve
from .visibility import Visibility

_MOST_CURVES = 4


def plot(curve: DoseCurve | None, visibility: Visibility | None) -> bytes:
    """A PNG file."""
    count = bool(curve) + bool(visibility)
    figure = Figure((5.5 * count, 4.5), 130, layout="constrained")
    panels = figure.subplots(1, count, squeeze=False)[0]
    if curve:
        _plot_dose(panels[0], curve)
    if visibility:
        counts = np.linspace(0, visibility.counts_per_metre.max(), 40)
        _band(panels[-1], counts, visibility.at(counts), "C0")
        panels[-1].plot(visibility.counts_per_metre, visibility.ratios, "o")
        panels[-1].set(xlabel="camera's count per metre", ylabel="camera over hand", ylim=(0, None))
    figure.suptitle("Fits, with their 95% confidence intervals")
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


def _plot_dose(axes: Axes, curve: DoseCurve) -> None:
    speeds = np.unique(curve.speed_m_s)
    if len(speeds) > _MOST_CURVES:
        speeds = np.quantile(speeds, [0, 0.5, 1])
    nearest = np.abs(curve.speed_m_s[:, None] - speeds).argmin(1)
    rpm = np.linspace(curve.rpm.min(), curve.rpm.max(), 40)
    for number, speed in enumerate(speeds):
        colour, runs = colormaps["tab10"](number), nearest == number
        _band(axes, rpm, 100 * curve.removal(rpm, speed), colour)
        axes.plot(
            curve.rpm[runs], 100 * curve.shares[runs], "o", color=colour, label=f"{speed:.2g} m/s"
        )
    axes.set(xlabel="spindle rpm", ylabel="flowers removed (%)")
    axes.legend()


def _band(axes: Axes, x: np.ndarray, values: np.ndarray, colour: str | tuple[float, ...]) -> None:
    axes.plot(x, values[0], color=colour)
    axes.fill_between(x, values[1], values[2], color=colour, alpha=0.2, linewidth=0)
    axes.grid(alpha=0.3)
