"""The `bag_player` node: plays a recording's camera and odometry on its own clock.

It publishes nothing else of the recording, so recorded commands stay where they are.
"""

import math
import threading
import time
from pathlib import Path

from pydantic import Field
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_srvs.srv import SetBool

from ..bags.messages import header_at
from ..bags.recording import Frame, open_recording
from ..bags.types import new, serialised
from ..canopy.lens import Lens
from ..canopy.odometer import Pose
from ..errors import InputError
from ..settings import Settings
from .parameters import NODE_OPTIONS, declare
from .timing import steady_timer
from .vehicle_topics import VehicleTopics

_LONGEST_PAUSE_S = 2.0


class PlayerSettings(Settings):
    bag: str = Field("", description="A bag or a video.")
    loop: bool = Field(False, description="Start again at the end.")
    rate: float = Field(1.0, ge=0.3, le=10, description="How fast to play.")
    camera_topic: str = Field("", description="In the bag. Empty if it has one camera.")
    odom_topic: str = Field("", description="In the bag. Empty if it has one odometry.")


class BagPlayer(Node):
    """Waits for the detector, and arms the controller whenever it can."""

    def __init__(self, name: str) -> None:
        super().__init__(name, **NODE_OPTIONS)
        self._settings = settings = declare(self, PlayerSettings)
        if not settings.bag:
            raise InputError("name a recording with the parameter 'bag'")
        named = {"camera": settings.camera_topic or None, "odom": settings.odom_topic or None}
        self._recording = open_recording(Path(settings.bag).expanduser(), named)
        self._topics, self._ticks = VehicleTopics(self), self.create_publisher(Clock, "/clock", 10)
        self._arm = self.create_client(SetBool, "spindle_controller/arm")
        self._stop = threading.Event()
        self._playing = threading.Thread(target=self._play, daemon=True)
        self._playing.start()
        steady_timer(self, 0.5, self._supervise)

    def destroy_node(self) -> None:
        self._stop.set()
        self._playing.join()
        super().destroy_node()

    def _supervise(self) -> None:
        if not self._playing.is_alive():
            raise SystemExit(int(not self._stop.is_set()))
        if self._arm.service_is_ready():
            self._arm.call_async(SetBool.Request(data=True))

    def _play(self) -> None:
        while not self._topics.watched and not self._stop.wait(0.1):
            pass
        while self._play_once() and self._settings.loop:
            pass
        self.get_logger().info("the recording has ended")
        self._stop.set()

    def _play_once(self) -> bool:
        due, last, now = time.monotonic(), math.inf, -math.inf
        for logged, value in self._recording.events():
            due += min(max(logged - last, 0), _LONGEST_PAUSE_S) / self._settings.rate
            last = logged
            if self._stop.wait(due - time.monotonic()):
                return False
            if isinstance(value, (Frame, Pose)) and value.stamp > now:
                # By the stamps, as the recorder's own clock may have been another.
                time_ = header_at(now := value.stamp, "").stamp
                self._ticks.publish(serialised(new("rosgraph_msgs/Clock", clock=time_)))
            if isinstance(value, Pose):
                self._topics.publish_pose(value)
            elif isinstance(value, Lens):
                self._topics.publish_info(max(now, 0), value)
            elif isinstance(value, Frame):
                try:
                    self._topics.publish_frame(value.stamp, value.pixels())
                except InputError as error:
                    self.get_logger().error(f"skipped a frame: {error}", throttle_duration_sec=5)
        return True
