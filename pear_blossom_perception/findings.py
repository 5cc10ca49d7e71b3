"""One line of `doctor`'s answer."""

from typing import NamedTuple


class Finding(NamedTuple):
    """With a `remedy` but not `failed`, it is a warning."""

    subject: str
    said: str
    remedy: str | None = None
    failed: bool = False

    def __str__(self) -> str:
        verdict = "FAIL" if self.failed else "warn" if self.remedy else "ok"
        remedy = f"\n      remedy: {self.remedy}" if self.remedy else ""
        return f"{verdict:5} {self.subject}: {self.said}{remedy}"
