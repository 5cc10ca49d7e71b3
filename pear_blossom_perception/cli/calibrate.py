"""`pear-blossom calibrate`."""

from argparse import Namespace

from ..calibration.dose_curve import fit_dose_curve
from ..calibration.parameter_file import parameter_file
from ..calibration.plot import plot
from ..calibration.visibility import fit_visibility
from ..errors import InputError
from ..files import write_whole


def run(options: Namespace) -> int:
    if not (options.trials or options.hand_counts):
        raise InputError("give a table of trial runs, or --hand-counts, or both")
    picture = options.out.with_suffix(".png")
    if options.out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{options.out}: --out takes a name that ends in .yaml")
    for path in (options.out, picture):
        if path.exists():
            raise InputError(f"{path} exists; name another --out")
    curve = options.trials and fit_dose_curve(options.trials)
    visibility = options.hand_counts and fit_visibility(options.hand_counts)
    fitted = {
        key: value for fit in (curve, visibility) if fit for key, value in fit.parameters.items()
    }
    text, png = parameter_file(fitted, options.config), plot(curve, visibility)
    write_whole(options.out, text.encode())
    write_whole(picture, png)
    for name, value in fitted.items():
        print(f"{name}: {value:.4g}")
    if curve:
        print(f"The curve is sure to within {curve.doubt:.0%} of the flowers, at 95% confidence.")
    print(f"Wrote {options.out} and {picture}")
    return 0
