"""The active detector's work: from camera and odometry topics to its outputs."""

import math
import threading
import time

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray

from .. import msg  # type: ignore[attr-defined]
from ..bags import messages
from ..bags.images import compressed_to_bgr, image_to_bgr
from ..bags.packing import pack_detections
from ..bags.parsing import is_rectified, lens_of, pose_of, seconds
from ..bags.types import serialised, typestore
from ..canopy.lens import Lens
from ..canopy.odometer import Odometer
from ..canopy.pipeline import Pipeline
from ..errors import InputError
from .diagnostics import ERROR, OK, WARN, Health
from .drawing import Drawing, Scene
from .newest import NewestOnly
from .subscriptions import MatchingSubscription, best_effort
from .timing import steady_timer

_SILENT_AFTER_S = 1.0
_DEPTH = 4  # with 1, the next frame pushes out one that still waits for a part to be sent again


class Outputs:
    def __init__(self, node: Node) -> None:
        self.detections = node.create_publisher(Detection2DArray, "detections", 5)
        self.branch_counts = node.create_publisher(msg.BranchCountArray, "branch_counts", 5)
        self.branch_details = node.create_publisher(msg.BranchDetailArray, "branch_details", 5)
        self.row_load = node.create_publisher(msg.RowLoad, "row_load", 20)
        self.drawing = Drawing(node)
        typestore()  # so that the first frame does not wait for it


class CameraFeed:
    """Frames are worked on in a thread of their own, so odometry never queues behind them."""

    def __init__(self, node: Node, pipeline: Pipeline, outputs: Outputs) -> None:
        self._node, self._pipeline, self._outputs = node, pipeline, outputs
        self._odometer, self._odometer_lock = Odometer(), threading.Lock()
        self._odom_frame = ""
        self._lens: Lens | None = None
        self._frames = self._unreadable = 0
        self._frame_at = self._raw_at = -_SILENT_AFTER_S
        self._busy_since = math.inf
        self._latest = Health(OK, "starting", {})
        self._worker: NewestOnly[Image | CompressedImage] = NewestOnly(self._work)
        self._artist = NewestOnly(outputs.drawing.draw)
        self._raw = MatchingSubscription(node, Image, "camera/image_raw", self._on_raw, _DEPTH)
        self._compressed: MatchingSubscription | None = None
        self._info = MatchingSubscription(
            node, CameraInfo, "camera/camera_info", self._on_info, 1, latched=True
        )
        self._odom = node.create_subscription(Odometry, "odom", self._on_odom, best_effort(100))
        self._supervise()
        self._timer = steady_timer(node, 0.25, self._supervise)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        self._node.destroy_subscription(self._odom)
        for subscription in filter(None, [self._raw, self._compressed, self._info]):
            subscription.close()
        self._worker.close()
        self._artist.close()

    def health(self) -> Health:
        level, message, values = self._latest
        if time.monotonic() - self._frame_at > _SILENT_AFTER_S:
            level, message = WARN, f"no frames on {self._raw.topic} or its /compressed{self._why()}"
        elif time.monotonic() - self._busy_since > _SILENT_AFTER_S:
            level, message = WARN, "busy with one frame; a new frame size needs the model prepared"
        counts = {"frames": self._frames, "skipped": self._worker.skipped}
        return Health(level, message, {**values, **counts, "unreadable": self._unreadable})

    def _why(self) -> str:
        node, topic = self._node, self._raw.topic
        offers = [offer.qos_profile for offer in node.get_publishers_info_by_topic(topic)]
        if any(offer.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers):
            return "; best effort can lose all large frames: see Transport in docs/robot.md"
        if offers or node.count_publishers(f"{topic}/compressed"):
            return "; its publisher is silent"
        others = [
            name
            for name, kinds in node.get_topic_names_and_types()
            if kinds[0].endswith(("/Image", "/CompressedImage"))
            and not name.endswith("/annotated_image")
            and node.count_publishers(name)
        ]
        return f"; there are images on {', '.join(others[:5])}" if others else ""

    def _supervise(self) -> None:
        """Drivers compress only for a subscriber, so that topic is left while raw frames come."""
        if not self._worker.alive:
            raise SystemExit(1)
        if self._raw_flows and self._compressed:
            self._compressed.close()
            self._compressed = None
        elif not self._raw_flows and not self._compressed:
            # The name follows a remapped raw topic, unless it is remapped itself.
            topic = "camera/image_raw/compressed"
            if self._node.resolve_topic_name(topic) == self._node.resolve_topic_name(
                topic, only_expand=True
            ):
                topic = f"{self._raw.topic}/compressed"
            self._compressed = MatchingSubscription(
                self._node, CompressedImage, topic, self._on_compressed, _DEPTH
            )

    @property
    def _raw_flows(self) -> bool:
        return time.monotonic() - self._raw_at < _SILENT_AFTER_S

    def _on_raw(self, message: Image) -> None:
        self._frame_at = self._raw_at = time.monotonic()
        self._worker.offer(message)

    def _on_compressed(self, message: CompressedImage) -> None:
        if not self._raw_flows:
            self._frame_at = time.monotonic()
            self._worker.offer(message)

    def _on_info(self, message: CameraInfo) -> None:
        self._lens = lens_of(message, is_rectified(self._raw.topic))

    def _on_odom(self, message: Odometry) -> None:
        self._odom_frame = message.header.frame_id
        with self._odometer_lock:
            self._odometer.update(pose_of(message))

    def _work(self, message: Image | CompressedImage) -> None:
        self._busy_since = time.monotonic()
        try:
            self._survey(message)
        except InputError as error:
            self._unreadable += 1
            self._latest = Health(ERROR, f"skipped a frame: {error}", {})
            self._node.get_logger().error(self._latest.message, throttle_duration_sec=5)
        self._busy_since = math.inf

    def _survey(self, message: Image | CompressedImage) -> None:
        started, header, outputs = time.monotonic(), message.header, self._outputs
        frame = image_to_bgr(message) if isinstance(message, Image) else compressed_to_bgr(message)
        with self._odometer_lock:
            fix, latest = self._odometer.at(seconds(header)), self._odometer.latest
        survey = self._pipeline.update(frame, fix, self._lens)

        in_odom = Header(stamp=header.stamp, frame_id=self._odom_frame)
        if survey.load:
            outputs.row_load.publish(serialised(messages.row_load_message(in_odom, survey.load)))
        flowers = survey.sighting.flowers
        outputs.detections.publish(pack_detections(header, flowers, survey.flower_ids))
        outputs.branch_counts.publish(serialised(messages.branch_counts_message(header, survey)))
        if outputs.branch_details.get_subscription_count():
            outputs.branch_details.publish(
                serialised(messages.branch_details_message(header, survey))
            )
        if outputs.drawing.wanted:
            self._artist.offer(Scene(header, in_odom, frame, survey, fix))

        warnings = list(survey.warnings)
        if latest is None:
            warnings.append("no row map: no odom")
        elif fix is None and not seconds(header):
            warnings.append("no row map: the camera's stamps are zero")
        elif fix is None:
            lead = seconds(header) - latest.pose.stamp
            warnings.append(f"no row map: the frame is stamped {lead:+.2f} s from the latest odom")
        self._frames += 1
        values = {
            "runtime": self._pipeline.runtime.name,
            "flowers": len(flowers),
            "frame_ms": round(1000 * (time.monotonic() - started), 1),
        }
        self._latest = Health(WARN if warnings else OK, "; ".join(warnings) or "counting", values)
