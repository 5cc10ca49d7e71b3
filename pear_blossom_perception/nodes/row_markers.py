"""The detector's markers: flowers, load and branches."""

import colorsys
import math

import numpy as np
from visualization_msgs.msg import Marker

from ..arrays import Array
from ..canopy.annotation import hue_of
from ..canopy.odometer import Fix
from ..canopy.pipeline import Survey
from ..canopy.row_map import STRETCH_M
from ..canopy.view import View
from ..detection.boxes import BLOSSOM
from .markers import as_colour, as_points, new_marker, text_marker

_FLOWERS_PER_METRE_OF_BAR = 400
_FLOWER_COLOURS = ((1.0, 1.0, 1.0), (1.0, 0.3, 1.0))


def row_markers(survey: Survey, fix: Fix, view: View) -> list[Marker]:
    """For each stretch its flowers, and a bar as tall as its load, or red if it is unseen."""
    assert survey.load
    markers, places = [], survey.load.flowers[:, :3]
    in_odom, indices = _in_odom(places, fix, view), np.floor(places[:, 0] / STRETCH_M)
    for stretch in survey.load.stretches:
        height = max(stretch.counts.sum() / stretch.length_m / _FLOWERS_PER_METRE_OF_BAR, 0.02)
        place = [(stretch.index + 0.5) * STRETCH_M, view.settings.farthest_m, height / 2]
        colour = (0.4, 0.7, 0.4) if stretch.seen else (1.0, 0.0, 0.0)
        size = (STRETCH_M, STRETCH_M, height)
        (centre,) = _in_odom(np.array([place]), fix, view)
        markers.append(new_marker("row_load", stretch.index, Marker.CYLINDER, size, colour, centre))
        if (here := indices == stretch.index).any():
            dots = new_marker("flowers", stretch.index, Marker.SPHERE_LIST, (0.03,) * 3, (1.0,) * 3)
            dots.points = as_points(in_odom[here])
            classes = survey.load.flowers[here, 3]
            dots.colors = [as_colour(_FLOWER_COLOURS[int(kind != BLOSSOM)]) for kind in classes]
            markers.append(dots)
    return markers


def branch_markers(survey: Survey, fix: Fix, view: View) -> list[Marker]:
    """Each branch in view, and its blossoms and buds."""
    markers, known, settings = [], survey.identified, view.settings
    ranges = np.nan_to_num(known.ranges_m, nan=settings.camera_distance_m)
    for number, range_, line, (blossoms, buds) in zip(
        known.ids.tolist(), ranges, survey.branches.lines, survey.branches.counts[:-1], strict=True
    ):
        along, height = (range_ * view.rays(line) + [fix.distance_m, settings.camera_height_m]).T
        points = _in_odom(np.column_stack([along, np.full(len(line), range_), height]), fix, view)
        colour = colorsys.hsv_to_rgb(hue_of(number), 0.65, 1)[::-1]
        markers.append(
            wood := new_marker("branches", number, Marker.LINE_STRIP, (0.012, 0, 0), colour)
        )
        wood.points = as_points(points)
        if blossoms + buds:
            tip = points[points[:, 2].argmax()]
            markers.append(
                text_marker("branch_counts", number, f"{blossoms}+{buds}", 0.06, colour, tip)
            )
    return markers


def _in_odom(places: Array, fix: Fix, view: View) -> Array:
    """From distance along the row, range and height."""
    ahead = places[:, 0] - fix.distance_m
    left = places[:, 1] * (1 if view.settings.camera_side == "left" else -1)
    cos, sin = math.cos(fix.pose.yaw), math.sin(fix.pose.yaw)
    x, y = fix.pose.x + ahead * cos - left * sin, fix.pose.y + ahead * sin + left * cos
    return np.column_stack([x, y, places[:, 2]])
