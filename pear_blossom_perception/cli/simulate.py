"""`pear-blossom simulate`."""

from argparse import Namespace

from ..files import whole_folder
from ..simulation.camera import RowCamera
from ..simulation.recorded import write_drive
from ..simulation.settings import RowSettings


def run(options: Namespace) -> int:
    row = RowSettings.parse(
        {name: getattr(options, name) for name in ("seed", "trees", "system", "flowers_per_tree")}
    )
    with whole_folder(options.out) as folder:
        write_drive(folder, RowCamera(row), options.speed, options.rate, options.rough)
    print(f"Wrote a simulated drive to {options.out}, with its truth in truth.csv")
    return 0
