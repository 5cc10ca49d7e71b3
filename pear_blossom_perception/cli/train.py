"""`pear-blossom train`."""

from argparse import Namespace

from ..datasets.class_names import ClassNames
from ..datasets.reading import read_labels
from ..datasets.split import split
from ..detection.model_file import load_model
from ..errors import InputError
from ..networks.shape import Shape
from ..training.recipe import Job, train


def run(options: Namespace) -> int:
    if options.seed < 0:
        raise InputError("--seed cannot be negative")
    model = load_model(options.model)
    asked = {name: getattr(options, name) for name in Shape.model_fields}
    shape = model.info.shape.model_copy(update={k: v for k, v in asked.items() if v is not None})
    if shape != model.info.shape and not options.from_scratch:
        raise InputError(f"the weights of {options.model} fit another shape; add --from-scratch")
    classes = ClassNames(options.classes)
    photos, validation = split(
        read_labels(options.labels, classes), options.val and read_labels(options.val, classes)
    )
    print(f"Photos to learn from: {len(photos)}. To choose thresholds on: {len(validation)}.")
    job = Job(
        photos=photos,
        validation=validation,
        folder=options.out,
        architecture=model.info.architecture,
        shape=shape,
        soft_nms=model.info.sigma is not None if options.soft_nms is None else options.soft_nms,
        start=None if options.from_scratch else model,
        minutes=options.minutes,
        simulated_share=options.simulated_share,
        seed=options.seed,
        credit=options.credit or options.labels.resolve().name,
        resume=options.resume,
        batch=options.batch,
    )
    if path := train(job):
        print(f"Wrote {path}")
    return 0
