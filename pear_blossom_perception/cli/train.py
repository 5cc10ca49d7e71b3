"""`pear-blossom train`."""

from argparse import Namespace

from ..errors import InputError
from ..training.recipe import Job, train


def run(options: Namespace) -> int:
    if options.seed < 0:
        raise InputError("--seed cannot be negative")
    job = Job(
        labels=options.labels,
        validation=options.val,
        folder=options.out,
        minutes=options.minutes,
        start=None if options.from_scratch else options.model,
        simulated_share=options.simulated_share,
        seed=options.seed,
        credit=options.credit,
        resume=options.resume,
    )
    print(f"Wrote {train(job)}")
    return 0
