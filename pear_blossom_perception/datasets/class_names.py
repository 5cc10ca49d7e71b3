"""From a data set's class names to blossom and bud."""

import re
from collections.abc import Iterable

from ..detection.boxes import BLOSSOM, BUD
from ..errors import InputError
from .labels import BACKGROUND, UNCLEAR

_TARGETS = {"blossom": BLOSSOM, "bud": BUD, "unclear": UNCLEAR, "background": BACKGROUND}
_USUAL = {"flower": BLOSSOM, "bloom": BLOSSOM, "flowerbud": BUD, "花": BLOSSOM, "花蕾": BUD}


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold()).removesuffix("s")


class ClassNames:
    """`rules` read `NAME=TARGET`. Letter case, spacing and a plural s make no difference."""

    def __init__(self, rules: Iterable[str] = ()) -> None:
        self._kinds = {**_TARGETS, **_USUAL}
        for rule in rules:
            name, _, target = rule.rpartition("=")
            if not name or _plain(target) not in _TARGETS:
                raise InputError(f"--class {rule}: write NAME= and one of {', '.join(_TARGETS)}")
            self._kinds[_plain(name)] = _TARGETS[_plain(target)]

    def __contains__(self, name: str) -> bool:
        return _plain(name) in self._kinds

    def __getitem__(self, name: str) -> int:
        if name not in self:
            raise InputError(
                f"class {name!r} is not blossom or bud; add --class '{name}=blossom', "
                "or =bud, =unclear or =background"
            )
        return self._kinds[_plain(name)]
