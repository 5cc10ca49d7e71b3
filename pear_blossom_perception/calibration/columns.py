"""Reads named columns of numbers from a grower's table."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..tables import read_rows

_M_S = {"km ?(per )?h|kph": 1 / 3.6, "mph": 0.44704, "m ?(per )?s|mps": 1.0}
_METRES = {"cm": 0.01, "ft|feet": 0.3048, "m|metres?|meters?": 1.0}
_UNITS = {
    "speed": (_M_S, "m/s or km/h"),
    **dict.fromkeys(("length", "start", "stop"), (_METRES, "m")),
}
_SUMMARY = re.compile(r"(grand )?(total|sum|mean|average)s?:?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' \xa0\u202f]\d{3})+")


def read_columns(
    path: Path, wanted: Mapping[str, str], defaults: Mapping[str, float] | None = None
) -> tuple[Array, list[int]]:
    """A row of numbers for each line, and the lines' numbers.

    `wanted` maps each column's name to a pattern of words in its heading. A `speed` comes in m/s
    and a `length`, `start` or `stop` in metres; the others hold counts. A column with a
    default may be missing.
    """
    rows = read_rows(path)
    headings = [[re.sub(r"[\W_]+", " ", cell.casefold()) for cell in row] for _, row in rows]
    places = [_places(heading, wanted) for heading in headings[:20]]
    start = max(range(len(places)), key=lambda n: sum(map(bool, places[n].values())), default=0)
    columns, factors = {}, []
    for name in wanted:
        found = places[start][name] if places else []
        if not found and name in (defaults or {}):
            factors.append(1.0)
            continue
        if len(found) != 1:
            problem = "more than one column" if found else "no column"
            raise InputError(f"{problem} for '{name}'; the headings are {', '.join(wanted)}")
        columns[name] = found[0]
        factors.append(_factor(name, headings[start][found[0]]))
    table, lines = [], []
    for (line, row), heading in zip(rows[start + 1 :], headings[start + 1 :], strict=True):
        if heading == headings[start] or any(map(_SUMMARY.fullmatch, row)):
            continue
        if any(row[len(rows[start][1]) :]):
            raise InputError(f"line {line} has more cells than the headings; is a comma decimal?")
        cells = {name: "".join(row[column : column + 1]) for name, column in columns.items()}
        values = {
            **(defaults or {}),
            **{name: _number(cell, name, line) for name, cell in cells.items()},
        }
        table.append([values[name] for name in wanted])
        lines.append(line)
    return np.reshape(table, (-1, len(wanted))) * factors, lines


def _places(heading: list[str], wanted: Mapping[str, str]) -> dict[str, list[int]]:
    """A heading goes to the first name that it fits, so `spindle speed (rpm)` is not the speed."""
    places: dict[str, list[int]] = {name: [] for name in wanted}
    for column, words in enumerate(heading):
        for name, pattern in wanted.items():
            if re.search(rf"\b({pattern})\b", words):
                places[name].append(column)
                break
    return places


def _factor(name: str, heading: str) -> float:
    if name not in _UNITS:
        return 1.0
    units, examples = _UNITS[name]
    for pattern, factor in units.items():
        if re.search(rf"\b({pattern})\b", heading):
            return factor
    raise InputError(f"the heading '{heading.strip()}' needs its unit, such as {examples}")


def _number(cell: str, name: str, line: int) -> float:
    text = cell.replace(",", ".")
    if name in ("before", "after", "hand", "rpm") and _GROUPED.fullmatch(cell):
        if cell.endswith("000") and cell[-4] in ".,":
            raise InputError(f"line {line}: {name} {cell!r} could be thousands or decimals")
        text = re.sub(r"\D", "", cell)  # these are whole numbers
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise InputError(f"line {line}: {name} is {cell!r:.40}, not a number from 0 up")
    return value
