"""Fits the share of the flowers that the camera counts to hand counts."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import InputError, naming
from .columns import read_columns
from .interval import with_interval

_COLUMNS = {"camera": "camera", "hand": "hand", "length": "length|metres|meters"}
_FEWEST, _FEWEST_FOR_A_SLOPE, _FEWEST_FLOWERS = 3, 6, 20
_WIDEST_DOUBT = 0.15  # as a share of the visibility


@dataclass(frozen=True)
class Visibility:
    """A straight line over the camera's count per metre, through the `ratios` of camera to hand."""

    counts_per_metre: Array
    ratios: Array
    fitted: Array
    covariance: Array

    def at(self, counts_per_metre: Array) -> Array:
        """The visibility, and the lower and upper ends of its 95% confidence interval."""
        terms = np.vander(counts_per_metre, len(self.fitted))
        return with_interval(terms, self.fitted, self.covariance, len(self.ratios))

    @property
    def parameters(self) -> dict[str, float]:
        most = self.counts_per_metre.max() if len(self.fitted) > 1 else 0.0
        bare, crowded = self.at(np.array([0, most]))[0]
        return {"visibility": bare, "crowded_visibility": crowded, "crowded_count_per_metre": most}


def fit_visibility(path: Path) -> Visibility:
    """A heavy tree hides more of its flowers. The line slopes only if the counts show that."""
    with naming(path):
        table, lines = read_columns(path, _COLUMNS)
        for line, length in zip(lines, table[:, 2], strict=True):
            if not length:
                raise InputError(f"line {line}: the length is zero")
        table = table[table[:, 1] >= _FEWEST_FLOWERS]  # a bare stretch gives no ratio
        if len(table) < _FEWEST:
            raise InputError(
                f"a fit needs {_FEWEST} stretches with {_FEWEST_FLOWERS} flowers or more"
            )
        camera, hand, length = table.T
        counts, ratios = camera / length, camera / hand

        def fitted(degree: int) -> Visibility:
            line, covariance = np.polyfit(counts, ratios, degree, w=np.sqrt(hand), cov=True)
            return Visibility(counts, ratios, line, covariance)

        fit = fitted(0)
        if len(table) >= _FEWEST_FOR_A_SLOPE and counts.max() > 1.5 * counts.min():
            sloped = fitted(1)
            fit = sloped if sloped.fitted[0] < -1.5 * sloped.covariance[0, 0] ** 0.5 else fit
        middle, _, high = fit.at(counts.mean(keepdims=True))[:, 0]
        if not 0.1 <= middle <= 1.3:
            raise InputError(f"the camera counts {middle:.2f} of the hand count; are they swapped?")
        if high - middle > _WIDEST_DOUBT * middle:
            raise InputError(
                f"the counts scatter too much: {middle:.2f} ± {high - middle:.2f}; add stretches"
            )
        return fit
