"""Fits the dose curve of `thinning.dose` to trial runs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import optimize, stats

from ..arrays import Array
from ..canopy.odometer import MAX_SPEED_M_S
from ..errors import InputError, naming
from ..thinning.dose import SPEED_SLACK
from ..thinning.settings import ControllerSettings
from .columns import read_columns
from .interval import with_interval

_COLUMNS = {"rpm": "rpm|r min", "speed": "speed|km ?h|m s", "before": "before", "after": "after"}
_FEWEST_RUNS, _FEWEST_FLOWERS = 5, 20
_MISCOUNT = 1.15
_WIDEST_DOUBT = 0.12  # in the share removed
_LEAST_SCATTER = 0.01
_DEFAULT = ControllerSettings()


@dataclass(frozen=True)
class DoseCurve:
    """ln(-ln(1 - share)) is linear in the logarithms of rpm and speed, by the `fitted` factors."""

    rpm: Array
    speed_m_s: Array
    shares: Array
    fitted: Array
    covariance: Array

    def removal(self, rpm: Array, speed_m_s: Array | float) -> Array:
        """The share removed, and the lower and upper ends of its 95% confidence interval."""
        terms = _terms(rpm, speed_m_s, self.rpm, self.speed_m_s)
        return _share(with_interval(terms, self.fitted, self.covariance, len(self.rpm)))

    @property
    def doubt(self) -> float:
        """Half of the widest interval at any trial."""
        _, low, high = self.removal(self.rpm, self.speed_m_s)
        return float((high - low).max() / 2)

    @property
    def parameters(self) -> dict[str, float]:
        return {
            "trial_rpm": stats.gmean(self.rpm),
            "trial_speed_m_s": stats.gmean(self.speed_m_s),
            "trial_removal": float(_share(self.fitted[0])),
            "rpm_exponent": self.fitted[1],
            "speed_exponent": self.fitted[2],
            "tried_min_rpm": self.rpm.min(),
            "tried_max_rpm": self.rpm.max(),
            "tried_min_speed_m_s": self.speed_m_s.min(),
            "tried_max_speed_m_s": self.speed_m_s.max(),
        }


def fit_dose_curve(path: Path) -> DoseCurve:
    with naming(path):
        table, lines = read_columns(path, _COLUMNS)
        for line, (rpm, speed, before, after) in zip(lines, table, strict=True):
            if rpm > 2000 or not 0.05 <= speed <= MAX_SPEED_M_S:
                raise InputError(f"line {line}: {rpm:g} rpm at {speed:.3g} m/s is out of range")
            if before < _FEWEST_FLOWERS:
                raise InputError(f"line {line}: count at least {_FEWEST_FLOWERS} flowers before")
            if after > _MISCOUNT * before:
                raise InputError(f"line {line}: more flowers after ({after:g}) than before")
        return _fitted(*table[table[:, 0] > 0].T)  # a run at 0 rpm is a control


def _fitted(rpm: Array, speed: Array, before: Array, after: Array) -> DoseCurve:
    if len(rpm) < _FEWEST_RUNS or len(set(rpm)) < 3 or rpm.max() < 1.25 * rpm.min():
        raise InputError(
            f"a fit needs {_FEWEST_RUNS} runs, at three or more rpm that span at least a quarter"
        )
    shares, terms = 1 - after / before, _terms(rpm, speed, rpm, speed)
    # Trials at one ground speed say nothing of others, and the curve is then used only near it.
    free = 3 if speed.max() > (1 + 2 * SPEED_SLACK) * speed.min() else 2
    if free == 3 and abs(np.corrcoef(terms[:, 1:].T)[0, 1]) > 0.95:
        raise InputError("rpm and ground speed changed together; try each rpm at each speed")
    fitted = np.array([-0.7, _DEFAULT.rpm_exponent, _DEFAULT.speed_exponent])
    weights = np.sqrt(before / before.mean())

    def misses(factors: Array) -> Array:
        return weights * (_share(terms @ np.append(factors, fitted[free:])) - shares)

    fit = optimize.least_squares(
        misses, fitted[:free], bounds=([-8, -10, 0][:free], [3, 10, 2][:free])
    )
    fitted[:free], covariance = fit.x, np.zeros((3, 3))
    scatter = max(2 * fit.cost / (len(rpm) - free), _LEAST_SCATTER**2)
    covariance[:free, :free] = scatter * np.linalg.inv(fit.jac.T @ fit.jac + 1e-12 * np.eye(free))
    curve = DoseCurve(rpm, speed, shares, fitted, covariance)
    if fitted[1] < max(0.5, 2 * covariance[1, 1] ** 0.5):
        raise InputError("removal does not clearly rise with rpm in these runs")
    if fitted[1] > 5:
        raise InputError("removal rises too suddenly for the curve; add runs at rpm in between")
    if curve.doubt > _WIDEST_DOUBT:
        raise InputError(
            f"the runs scatter too much: the curve is unsure by {curve.doubt:.0%} of the flowers, "
            f"where {_WIDEST_DOUBT:.0%} is allowed; add runs, or count more flowers in each"
        )
    return curve


def _terms(rpm: Array, speed: Array | float, tried_rpm: Array, tried_speeds: Array) -> Array:
    logs = np.log(rpm / stats.gmean(tried_rpm)), -np.log(speed / stats.gmean(tried_speeds))
    return np.column_stack(np.broadcast_arrays(1.0, *logs))


def _share(linear: Array) -> Array:
    return -np.expm1(-np.exp(np.minimum(linear, 5)))
