"""A camera and odometry on the detector's topics, for nodes that stand in for a vehicle."""

from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image

from ..arrays import Array
from ..bags import messages
from ..bags.types import serialised
from ..canopy.lens import Lens
from ..canopy.odometer import Pose


class VehicleTopics:
    def __init__(self, node: Node) -> None:
        self._images = node.create_publisher(Image, "camera/image_raw", 1)
        self._infos = node.create_publisher(CameraInfo, "camera/camera_info", 1)
        self._odometry = node.create_publisher(Odometry, "odom", 100)

    @property
    def watched(self) -> bool:
        return bool(self._images.get_subscription_count())

    def publish_info(self, stamp: float, lens: Lens) -> None:
        header = messages.header_at(stamp, "camera")
        self._infos.publish(serialised(messages.camera_info_message(header, lens)))

    def publish_frame(self, stamp: float, pixels: Array) -> None:
        header = messages.header_at(stamp, "camera")
        self._images.publish(serialised(messages.image_message(header, pixels)))

    def publish_pose(self, pose: Pose) -> None:
        self._odometry.publish(serialised(messages.odometry_message(pose)))
