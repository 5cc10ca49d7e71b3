"""The three real nodes on 1080p frames, with faults at random. usage: soak.py PHOTO [MINUTES]

After each fault the drive's topic must reach zero, stay there until the controller is armed again,
and then turn. Nodes are killed only after the time is up, so that their memory can be followed.

In a network namespace of its own it runs on a robot's transports. Elsewhere it keeps to localhost.
"""

import math
import os
import random
import signal
import socket
import sys
import tempfile
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import rclpy
from pear_blossom_perception.msg import RowLoad, RowStretch, SpindleCommand
from sensor_msgs.msg import Image

from pear_blossom_perception.detection.photos import read_photo
from pear_blossom_perception.nodes.isolation import isolated_environment

sys.path.append(str(Path(__file__).parents[1] / "test/nodes"))

from conftest import Robot, Vehicle
from test_faults import STAGED, WATCHFUL


class Soak:
    def __init__(self, robot, photo):
        Vehicle.WIDTH = 1920
        self.robot = robot
        self.vehicle = Vehicle(robot, photo[500:1580, 600:2000].copy(), 20, *WATCHFUL, button=False)
        self.loads = robot.node.create_publisher(RowLoad, "row_load", 5)
        self.images = robot.node.create_publisher(Image, "camera/image_raw", 1)
        self.staged, self.slowest_s, self.wrong = Counter(), defaultdict(float), Counter()

    def faults(self):
        """Each one's name, its start and its end."""
        vehicle, robot = self.vehicle, self.robot
        for name, (attribute, faulty, _) in STAGED.items():
            ends = faulty, getattr(vehicle, attribute)
            yield name, *(partial(setattr, vehicle, attribute, value) for value in ends)
        for name in ("detector", "spindle_controller"):
            send = robot.processes[name].send_signal
            yield f"{name} hung", partial(send, signal.SIGSTOP), partial(send, signal.SIGCONT)
        stretch = RowStretch(length=0.1, seen=True, blossoms=[math.nan], buds=[0.0])
        load = partial(RowLoad, band_edges=[0.0, 2.0], stretches=[stretch])
        yield "load not finite", lambda: self.loads.publish(load(header=robot.header())), bool

    def restart(self, name):
        self.robot.processes[name].wait()
        self.robot.start(name, *self.robot.processes[name].args[4:])

    def thin(self):
        vehicle = self.vehicle

        def arm():
            if vehicle.commands and vehicle.commands[-1].recommended_rpm > 0:
                vehicle.arm()

        vehicle.motor.clear()
        self.robot.until(lambda: any(m.data[0] for m in vehicle.motor[-1:]), arm, seconds=90)

    def stage(self, name, begin, end):
        vehicle = self.vehicle
        self.thin()
        self.images.publish(Image(width=640, height=480, step=1920, encoding="bgr8"))  # no data
        time.sleep(random.uniform(0, 3))
        if vehicle.commands[-1].state == SpindleCommand.FAULT:
            self.wrong[f"stops with no fault staged ({vehicle.commands[-1].reason})"] += 1
        self.thin()
        self.slowest_s[name] = max(self.slowest_s[name], vehicle.seconds_to_zero(begin))
        time.sleep(1.6)  # for a zero that the row itself called for, until the fault is due
        self.wrong["commands to turn, when it should not"] += self.turns_during(end)
        self.staged[name] += 1
        del vehicle.commands[:-1]

    def turns_during(self, end):
        vehicle = self.vehicle
        first = len(vehicle.motor) - 1
        time.sleep(random.uniform(0, 1.5))
        end()
        vehicle.commands.append(SpindleCommand())
        self.robot.until(lambda: vehicle.commands[-1].recommended_rpm > 0, seconds=90)
        time.sleep(0.5)
        return sum(bool(message.data[0]) for message in vehicle.motor[first:])

    def memory_mb(self):
        return {
            name: int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) // 256
            for name, process in self.robot.processes.items()
        }

    def run(self, minutes):
        self.thin()
        started, faults, noted = time.monotonic(), list(self.faults()), 0
        while noted < 6:
            self.stage(*random.choice(faults))
            if (spent := (time.monotonic() - started) / 60) > minutes * (noted + 1) / 6:
                noted += 1
                print(f"after {spent:.0f} minutes, MB: {self.memory_mb()}", flush=True)
        for name in 3 * ("detector", "spindle_controller"):
            kill = self.robot.processes[name].kill
            self.stage(f"{name} killed", kill, partial(self.restart, name))
        for _ in range(3):
            self.thin()
            self.robot.processes["spindle_drive"].kill()
            self.restart("spindle_drive")
            self.staged["spindle_drive killed"] += 1
        self.thin()


def main(photo, minutes=30):
    random.seed(0)
    if socket.if_nameindex() != [(1, "lo")]:
        os.environ.update(isolated_environment())
    rclpy.init()
    with tempfile.TemporaryDirectory() as logs:
        soak = Soak(robot := Robot(Path(logs)), read_photo(Path(photo)))
        try:
            soak.run(float(minutes))
        finally:
            for name, count in soak.staged.most_common():
                slowest = soak.slowest_s.get(name)
                print(
                    f"{name}: {count} times" + (f", zero within {slowest:.2f} s" if slowest else "")
                )
            print(f"{soak.staged.total()} faults, each followed by a recovery; {dict(soak.wrong)}")
            robot.close()
    return soak.wrong["commands to turn, when it should not"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
