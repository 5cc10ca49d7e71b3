"""Tags for photos, such as stage, distance and weather, from a table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from ..errors import InputError, naming
from ..tables import read_rows
from .labels import LabelledPhoto


def tagged(photos: Sequence[LabelledPhoto], table: Path) -> list[LabelledPhoto]:
    """The first column names a photo, and each other column is a tag. Other photos are skipped."""
    with naming(table):
        header, *rows = [row for _, row in read_rows(table)] or [[]]
        first = next((column for column, cell in enumerate(header) if cell), 0)
        tags: dict[str, dict[str, str]] = {}
        for row in rows:
            cells = zip(header[first + 1 :], row[first + 1 :], strict=False)
            found = {key.casefold(): value.casefold() for key, value in cells if key and value}
            if tags.setdefault(PureWindowsPath(row[first]).name.casefold(), found) != found:
                raise InputError(f"{row[first]} has two rows that differ")
        found_for = [
            tags.get(photo.path.name.casefold()) or tags.get(photo.path.stem.casefold(), {})
            for photo in photos
        ]
        if not any(found_for):
            raise InputError("it needs a header row, and the photos' names in its first column")
    return [
        replace(photo, tags={**photo.tags, **found})
        for photo, found in zip(photos, found_for, strict=True)
    ]
