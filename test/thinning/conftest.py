import math

import numpy as np
import pytest

from pear_blossom_perception.canopy.load import RowLoad, Stretch
from pear_blossom_perception.canopy.odometer import Pose
from pear_blossom_perception.thinning.controller import Controller
from pear_blossom_perception.thinning.settings import ControllerSettings

MACHINE = {
    "target_flowers_per_metre": 100,
    "camera_lead_m": 2,
    "trial_rpm": 240,
    "trial_speed_m_s": 1,
    "trial_removal": 0.4,
    "min_rpm": 50,
}
TICK = 0.05


class Vehicle:
    """Feeds a controller from a row whose flowers per metre are `load(x)`; None is unseen.

    Three quarters of them are under a height of 1 m, and the rest under 2 m.
    """

    def __init__(self, load=lambda x: 180, machine=MACHINE, branches=(), **settings):
        self.controller = Controller(ControllerSettings.parse(machine | settings))
        self.load, self.now, self.x, self.yaw = load, 100.0, 0.0, 0.0
        self.branches = list(branches)
        self.tick()

    def tick(self, speed=1.0, odom=True, camera=True, age=0.0, spindle=None):
        self.now += TICK
        self.x += speed * TICK * math.cos(self.yaw)
        if odom:
            self.controller.on_pose(Pose(self.now, self.x, 0, self.yaw), self.now, age)
        if camera:
            stretches = [self._stretch(round(self.x * 10) + step) for step in range(-3, 3)]
            self.controller.on_load(RowLoad(1, np.array([0, 1, 2]), stretches), self.now, self.now)
        if spindle is not None:
            self.controller.on_spindle_speed(spindle, self.now)
        return self.controller.command(self.now)

    def _stretch(self, index):
        load = self.load(x := (index + 0.5) / 10)
        counts = np.array([[0.05, 0.025], [0.02, 0.005]]) * (999 if load is None else load)
        return Stretch(index, (x, 0), 0.1, load is not None, counts, self.branches)

    def run(self, seconds, **how):
        return [self.tick(**how) for _ in range(round(seconds / TICK))]

    def change(self, **settings):
        given = self.controller.settings.model_dump(exclude_unset=True)
        self.controller.reconfigure(ControllerSettings.parse(given | settings))

    def arm(self):
        return self.controller.arm(self.now)

    def profile(self, metres, speed=1.0):
        """The spindle's places, and the rpm commanded at each."""
        assert self.arm() is None
        ticks = range(round(metres / speed / TICK))
        rpm, places = np.array([(self.tick(speed).rpm, self.x - 2) for _ in ticks]).T
        return places, rpm


@pytest.fixture
def build():
    return Vehicle


@pytest.fixture
def thinning():
    vehicle = Vehicle()
    assert vehicle.profile(3)[1][-1] > 0
    return vehicle
