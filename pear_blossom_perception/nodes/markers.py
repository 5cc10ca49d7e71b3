"""The row's load, for rviz."""

import math

from builtin_interfaces.msg import Duration
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ..canopy.load import RowLoad
from ..canopy.settings import DetectorSettings

_FLOWERS_PER_METRE_OF_BAR = 400
_LIFETIME_S = 30
_IDS = 1000  # ids come round again, so that rviz holds no more than this


def load_markers(
    header: Header, load: RowLoad, yaw: float, settings: DetectorSettings
) -> MarkerArray:
    """A bar at the trees for each stretch, as tall as its load. An unseen one is low and red."""
    aside = settings.camera_distance_m * (1 if settings.camera_side == "left" else -1)
    bars = []
    for stretch in load.stretches:
        height = float(stretch.counts.sum()) / stretch.length_m / _FLOWERS_PER_METRE_OF_BAR
        bar = Marker(header=header, ns="row_load", id=stretch.index % _IDS, type=Marker.CYLINDER)
        bar.pose.position.x = stretch.point[0] - aside * math.sin(yaw)
        bar.pose.position.y = stretch.point[1] + aside * math.cos(yaw)
        bar.pose.position.z = height / 2
        bar.scale.x = bar.scale.y = stretch.length_m
        bar.scale.z = max(height, 0.02)
        bar.color = ColorRGBA(r=1.0, g=float(stretch.seen), b=float(stretch.seen), a=1.0)
        bar.lifetime = Duration(sec=_LIFETIME_S)
        bars.append(bar)
    return MarkerArray(markers=bars)
