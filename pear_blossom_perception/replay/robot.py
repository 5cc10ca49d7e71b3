"""The detector and the controller as the nodes run them, fed from a recording."""

import math

from ..bags.recording import Button, Position, RobotsCommand
from ..canopy.odometer import Odometer, Pose
from ..canopy.pipeline import Look, Pipeline, Survey
from ..thinning.controller import PERIOD_S, Command, Controller, State
from .log import DriveLog


class Robot:
    """`now` is the time at which a message was logged. It arms the controller whenever it can."""

    def __init__(self, pipeline: Pipeline, log: DriveLog) -> None:
        self._pipeline, self._log = pipeline, log
        self._controller, self.odometer = Controller(log.settings), Odometer()
        self._commanded_at = -math.inf
        self.positions: dict[int, list[tuple[float, float, float]]] = {}

    def on_frame(self, look: Look, stamp: float, now: float) -> Survey:
        fix = self.odometer.at(stamp)
        survey = self._pipeline.place(look, fix)
        if fix and survey.load:
            self._controller.on_load(survey.load, stamp, now)
            self._log.add_load(survey.load)
            for warning in survey.warnings[:1]:
                self._log.add_warning(fix, warning)
        return survey

    def on_message(self, value: Pose | Position | Button | RobotsCommand, now: float) -> None:
        fix = self.odometer.latest
        if isinstance(value, Pose):
            self.odometer.update(value)
            self._controller.on_pose(value, now)
        elif isinstance(value, Button):
            self._controller.on_emergency_stop(value.pressed, now)
        elif fix and isinstance(value, RobotsCommand):
            self._log.robots_rpm.add(self._log.at_the_spindle(fix), value.rpm)
        elif fix and isinstance(value, Position) and math.isfinite(sum(value)):
            self.positions.setdefault(fix.row, []).append((fix.distance_m, *value))

    def is_due(self, now: float) -> bool:
        """Odometry may come far more often than the node gives commands."""
        return now - self._commanded_at > 0.95 * PERIOD_S

    def command(self, now: float) -> Command:
        self._commanded_at = now
        command = self._controller.command(now)
        if fix := self.odometer.latest:
            self._log.add_command(fix, command)
        if command.state in (State.DISARMED, State.FAULT):
            self._controller.arm(now)
        return command
