"""Finds the photo that a label file means."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from ..detection.photos import photos_under
from ..errors import InputError

_MASK_FOLDERS = {"instances", "masks", "segmentationclass", "segmentationobject"}


class Album:
    """The photos under some folders, by their names without the ending."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        self.photos = sorted(
            path
            for path in {path for folder in folders for path in photos_under(folder)}
            if path.parent.name.casefold() not in _MASK_FOLDERS
        )
        for path in self.photos:
            self._by_stem[path.stem.casefold()].append(path)

    def find(self, source: Path, written: str | None = None) -> Path | None:
        """The photo that `source` names as `written`, or else the one named like `source`.

        Of several with that name, it is the one whose folders are most like those of `source`.
        """
        wanted = source.parent / PureWindowsPath(written).as_posix() if written else source
        if written and wanted.is_file():
            return wanted

        def likeness(path: Path) -> tuple[int, bool, int]:
            shared = len(set(path.parent.parts) & {*wanted.parent.parts, *source.stem.split("_")})
            return shared, path.name == wanted.name, -len(path.parts)

        named = sorted(self._by_stem.get(wanted.stem.casefold(), []), key=likeness, reverse=True)
        if len(named) > 1 and likeness(named[0]) == likeness(named[1]):
            raise InputError(f"it could mean {named[0]} or {named[1]}")
        return named[0] if named else None
