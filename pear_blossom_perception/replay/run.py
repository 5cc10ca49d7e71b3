"""Replays a recording, and writes what came of it."""

import json
import logging
import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from tqdm import tqdm

from ..bags.recording import Event, Frame, Recording
from ..canopy.annotation import annotate
from ..canopy.odometer import Pose
from ..canopy.pipeline import Pipeline
from ..errors import InputError
from ..thinning.settings import ControllerSettings
from . import accuracy, tables
from .log import DriveLog
from .look_ahead import Looked, looking_ahead
from .report import write_report
from .robot import Robot
from .writers import Writers


@dataclass(frozen=True)
class Replay:
    """`speed_m_s` stands in for odometry. Every `every`th frame is looked at."""

    name: str
    recording: Recording
    pipeline: Pipeline
    settings: ControllerSettings
    speed_m_s: float | None = None
    every: int = 1
    row_names: Sequence[str] = ()
    bag: bool = False
    video: bool = False
    save_every: int = 0
    labelled: accuracy.LabelledFrames | None = None
    hand_counts: Sequence[accuracy.HandCount] = ()


@dataclass
class _Tally:
    frames: int = 0
    mapped: int = 0
    blossoms: int = 0
    buds: int = 0

    def __post_init__(self) -> None:
        self.unreadable, self.seconds = Counter[str](), Counter[str]()


def replay(job: Replay, folder: Path) -> dict[str, Any]:
    """Gives the summary. All but the report's timings is the same each time."""
    # The spindle's feedback answers the robot's commands, not these.
    unheard = {"spindle_joint": ""}
    silent = {} if "emergency_stop" in job.recording.topics else {"emergency_stop_timeout_s": 0.0}
    log = DriveLog(job.settings.model_copy(update=unheard | silent), job.row_names)
    log.expect(math.ceil(job.recording.frames / job.every))
    robot = Robot(job.pipeline, log)
    with Writers(folder, job.bag, job.video and _rate_hz(job), job.save_every) as writers:
        tally = _play(job, robot, log, writers)
    if not tally.frames:
        raise InputError(f"no frame could be read: {next(iter(tally.unreadable), 'there is none')}")

    stretches = list(tables.stretch_records(log))
    summary = _summary(job, log, tally, stretches)
    if job.labelled:
        summary["labelled_frames"] = job.labelled.figures()
    compared = accuracy.beside_hand_counts(log, job.hand_counts)
    if job.hand_counts:
        summary["hand_counts"] = accuracy.hand_count_figures(compared)
    for note in summary["notes"]:
        logging.warning(note)
    tables.write_csv(folder / "stretches.csv", stretches)
    tables.write_csv(folder / "branches.csv", tables.branch_records(log))
    tables.write_csv(folder / "hand_counts.csv", compared)
    tables.write_geojson(folder / "load.geojson", stretches, robot.positions)
    (folder / "summary.json").write_text(json.dumps(summary, indent=2))
    timings = {
        f"{stage}, ms a frame": 1000 * s / tally.frames for stage, s in tally.seconds.items()
    }
    write_report(folder / "report.html", job.name, log, summary, timings, job.hand_counts)
    return summary


def _events(job: Replay) -> Iterator[Event]:
    first = None
    for logged, value in job.recording.events():
        if job.speed_m_s and isinstance(value, Frame):
            first = value.stamp if first is None else first
            yield logged, Pose(value.stamp, job.speed_m_s * (value.stamp - first), 0.0, 0.0)
        if not (job.speed_m_s and isinstance(value, Pose)):
            yield logged, value


def _play(job: Replay, robot: Robot, log: DriveLog, writers: Writers) -> _Tally:
    tally, now, since = _Tally(), -math.inf, time.perf_counter()

    def spent(stage: str) -> None:
        nonlocal since
        tally.seconds[stage] += (ended := time.perf_counter()) - since  # type: ignore[assignment]
        since = ended

    with tqdm(total=job.recording.frames or None, desc="replaying", unit=" frames") as bar:
        for logged, value in looking_ahead(_events(job), job.pipeline, job.every):
            now = max(now, logged)
            spent("reading")
            if not isinstance(value, Looked):
                robot.on_message(value, now)
                if isinstance(value, Pose) and robot.is_due(now):
                    writers.add_command(robot.command(now), now)
                spent("control")
                continue
            number, frame, pending = value
            bar.update(number + 1 - bar.n)
            try:
                look = pending.result()
            except InputError as error:
                tally.unreadable[str(error)] += 1
                continue
            spent("waiting for detections")
            pixels, survey = look.frame, robot.on_frame(look, frame.stamp, now)
            spent("mapping")
            writers.add_command(robot.command(now), now)
            blossoms, buds = survey.branches.counts.sum(0).tolist()
            tally.frames, tally.mapped = tally.frames + 1, tally.mapped + bool(survey.load)
            tally.blossoms, tally.buds = tally.blossoms + blossoms, tally.buds + buds
            writers.add_frame(number, frame, pixels, survey, now)
            if job.labelled:
                job.labelled.add(number, survey.sighting.flowers)
            if log.wants_a_sample():
                picture = annotate(pixels, survey.sighting, survey.branches, survey.identified.ids)
                log.add_sample(f"Frame {number}", picture)
            spent("writing")
    return tally


def _rate_hz(job: Replay) -> float:
    stamps = (value.stamp for _, value in job.recording.events() if isinstance(value, Frame))
    steps = [later - earlier for earlier, later in pairwise(islice(stamps, 30)) if later > earlier]
    return round(1 / median(steps or [0.1]) / job.every, 2)


def _summary(
    job: Replay, log: DriveLog, tally: _Tally, stretches: list[tables.Record]
) -> dict[str, Any]:
    blossoms, buds = log.totals.round().astype(int).tolist() if tally.mapped else (None, None)
    summary = {
        "frames": tally.frames,
        "unreadable_frames": tally.unreadable.total(),
        "blossoms": blossoms,
        "buds": buds,
        "blossoms_per_frame": round(tally.blossoms / tally.frames, 1),
        "buds_per_frame": round(tally.buds / tally.frames, 1),
        "branches": len(log.found.branches),
        "seen_m": round(log.found.seen_m(), 1),
        "unseen_m": round(sum(span.stop_m - span.start_m for span in log.unseen()), 1),
        "faults": len(log.faults),
        "model": Path(job.pipeline.settings.model).name,
        "topics": job.recording.topics,
        "notes": list(_notes(job, tally)),
    }
    ours = "recommended_rpm" if job.settings.missing_to_arm else "rpm"
    pairs = [
        (s[ours], s["robots_rpm"]) for s in stretches if None not in (s[ours], s["robots_rpm"])
    ]
    if pairs:
        replayed, robots = np.array(pairs).T
        summary["against_the_robot"] = {
            "mean_rpm": round(replayed.mean(), 1),
            "robots_mean_rpm": round(robots.mean(), 1),
            "rms_difference_rpm": round(np.sqrt(np.mean((replayed - robots) ** 2)), 1),
        }
    return summary


def _notes(job: Replay, tally: _Tally) -> Iterator[str]:
    topics = job.recording.topics
    for name in job.recording.cut_short():
        yield f"{name} was cut short; this is what it holds"
    for cause, count in tally.unreadable.most_common(3):
        yield f"frames skipped, {count} of them: {cause}"
    if "camera_info" not in topics:
        degrees = job.pipeline.settings.field_of_view_deg
        yield f"no camera_info, so the field of view is taken as {degrees:g} degrees"
    if "odom" not in topics and not job.speed_m_s:
        yield "no odometry, so counts are per frame; --speed maps the row at a steady speed"
    elif 2 * tally.mapped < tally.frames:
        yield f"odometry covers the stamps of only {tally.mapped} frames; are both on one clock?"
    elif unset := job.settings.missing_to_arm:
        yield f"only recommended_rpm is given, as --config does not set {', '.join(unset)}"
