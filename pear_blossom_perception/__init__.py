"""Pear blossom detection, counts per branch and thinning-spindle control."""

import pkgutil

# The generated `msg` subpackage lives in the colcon install space, apart from a checkout.
# That space has a generated copy of this file, so nothing else may go here.
__path__ = pkgutil.extend_path(__path__, __name__)
