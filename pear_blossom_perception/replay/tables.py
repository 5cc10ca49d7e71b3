"""The finished map as CSV and GeoJSON."""

import csv
import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..canopy.row_map import STRETCH_M
from .log import DriveLog

Record = dict[str, Any]


def stretch_records(log: DriveLog) -> Iterator[Record]:
    """An unseen stretch has no counts, which is not a count of zero."""
    for row, stretches in log.rows().items():
        for index, stretch in stretches.items():
            blossoms, buds = stretch.counts.sum(0) if stretch else (math.nan, math.nan)
            figures = {
                "blossoms": blossoms,
                "buds": buds,
                "flowers_per_m": (blossoms + buds) / STRETCH_M,
                "rpm": log.rpm[row, index],
                "recommended_rpm": log.recommended_rpm[row, index],
                "robots_rpm": log.robots_rpm[row, index],
            }
            yield {
                "row": row,
                "start_m": round(index * STRETCH_M, 2),
                "stop_m": round((index + 1) * STRETCH_M, 2),
                "seen": stretch is not None,
                **{k: None if math.isnan(v) else round(float(v), 2) for k, v in figures.items()},
                "row_name": log.name_of(row),
            }


def branch_records(log: DriveLog) -> list[Record]:
    """Each branch, with the part of the row that its flowers are in."""
    places: dict[int, list[tuple[int, int]]] = {}
    for key, stretch in log.found.stretches.items():
        for branch in stretch.branches if stretch.seen else []:
            places.setdefault(branch.id, []).append(key)
    return [
        {
            "id": branch.id,
            "row": places[branch.id][0][0],
            "start_m": round(min(places[branch.id])[1] * STRETCH_M, 2),
            "stop_m": round((max(places[branch.id])[1] + 1) * STRETCH_M, 2),
            "length_m": round(branch.length_m, 2) or None,
            "blossoms": branch.blossoms,
            "buds": branch.buds,
            "row_name": log.name_of(places[branch.id][0][0]),
        }
        for branch in log.found.branches
    ]


def write_csv(path: Path, records: list[Record]) -> None:
    if records:
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            writer = csv.DictWriter(file, records[0])
            writer.writeheader()
            writer.writerows({k: _as_text(v) for k, v in record.items()} for record in records)


def _as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
    return f"'{cell}" if is_formula else cell


def write_geojson(
    path: Path, records: list[Record], positions: Mapping[int, list[tuple[float, float, float]]]
) -> None:
    """A point for each stretch, where the antenna was as the camera faced it."""
    tracks = {row: np.array(sorted(fixes)).T for row, fixes in positions.items()}
    features = []
    for record in (record for record in records if record["row"] in tracks):
        distances, latitudes, longitudes = tracks[record["row"]]
        if distances[0] <= (middle := record["start_m"] + STRETCH_M / 2) <= distances[-1]:
            point = [
                round(float(np.interp(middle, distances, axis)), 8)
                for axis in (longitudes, latitudes)
            ]
            geometry = {"type": "Point", "coordinates": point}
            features.append({"type": "Feature", "geometry": geometry, "properties": record})
    if features:
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
