"""`pear-blossom replay`."""

from argparse import Namespace

import cv2

from ..bags.recording import open_recording
from ..canopy.pipeline import Pipeline
from ..datasets.class_names import ClassNames
from ..datasets.reading import read_labels
from ..files import whole_folder
from ..replay.accuracy import LabelledFrames, read_hand_counts
from ..replay.look_ahead import cores_to_use
from ..replay.run import Replay, replay
from .configuration import configured


def run(options: Namespace) -> int:
    cv2.setNumThreads(1)  # each core has frames of its own
    detector, controller = configured(options)
    topics = {role: getattr(options, role) for role in ("camera", "odom", "gps")}
    if options.speed:
        topics["odom"] = ""
    job = Replay(
        name=options.bag.resolve().name,
        recording=open_recording(options.bag, topics),
        pipeline=Pipeline(detector, cores_to_use()),
        settings=controller,
        speed_m_s=options.speed,
        row_names=options.row_name,
        every=options.every,
        bag=options.write_bag,
        video=options.video,
        save_every=options.save_frames,
        labelled=options.labels
        and LabelledFrames(read_labels(options.labels, ClassNames(options.classes))),
        hand_counts=read_hand_counts(options.hand_counts) if options.hand_counts else (),
    )
    with whole_folder(options.out) as folder:
        summary = replay(job, folder)
    if summary["blossoms"] is None:
        counts = "{blossoms_per_frame} blossoms and {buds_per_frame} buds a frame"
    else:
        counts = "{blossoms} blossoms and {buds} buds on {seen_m} m of row; {unseen_m} m unseen"
    print(f"{summary['frames']} frames: {counts.format(**summary)}")
    print(f"Report: {options.out / 'report.html'}")
    return 0
