"""The detector's pictures and markers, drawn in a thread of their own and only when wanted."""

from typing import NamedTuple

from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ..arrays import Array
from ..bags.messages import image_message
from ..bags.types import serialised
from ..canopy.annotation import annotate
from ..canopy.odometer import Fix
from ..canopy.pipeline import Survey
from .markers import Markers
from .row_markers import branch_markers, row_markers


class Scene(NamedTuple):
    header: Header
    in_odom: Header
    frame: Array
    survey: Survey
    fix: Fix | None


class Drawing:
    def __init__(self, node: Node) -> None:
        self._pictures = node.create_publisher(Image, "annotated_image", 1)
        self._markers = Markers(node)

    @property
    def wanted(self) -> bool:
        return self._markers.wanted or bool(self._pictures.get_subscription_count())

    def draw(self, scene: Scene) -> None:
        header, in_odom, frame, survey, fix = scene
        if fix and self._markers.wanted:
            passing, lasting = (
                draw(survey, fix, survey.view) for draw in (branch_markers, row_markers)
            )
            self._markers.publish(in_odom, fix.row, passing, lasting)
        if self._pictures.get_subscription_count():
            picture = annotate(frame, survey.sighting, survey.branches, survey.identified.ids)
            self._pictures.publish(serialised(image_message(header, picture)))
