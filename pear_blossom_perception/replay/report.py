"""report.html: one file that needs no other, and no network."""

import base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

from ..files import write_whole
from .accuracy import HandCount
from .log import DriveLog
from .plots import plot_row
from .tables import branch_records

_MOST_ROWS, _MOST_LINES = 40, 500
_STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; max-width: 52em; margin: auto; padding: 0 1em 3em }
h1, li, td:last-child { overflow-wrap: anywhere } h1 { font-size: 1.5em } img { width: 100% }
table { border-collapse: collapse } td, th { padding: .2em .6em .2em 0; text-align: left }
tr { border-bottom: 1px solid #ddd } .scroll { max-height: 24em; overflow: auto }
th { position: sticky; top: 0; background: white } figure { margin: 0 }
.frames { display: grid; gap: 1em; grid-template-columns: repeat(auto-fill, minmax(18em, 1fr)) }
.notes { background: #fff4d6; padding: .6em .6em .6em 1.6em }
"""


def write_report(
    path: Path,
    title: str,
    log: DriveLog,
    summary: Mapping[str, Any],
    timings: Mapping[str, float],
    known: Sequence[HandCount] = (),
) -> None:
    notes = "".join(f"<li>{escape(note)}</li>" for note in summary.get("notes", ()))
    faults = [(log.name_of(span.row), f"{span.start_m:.1f}", span.reason) for span in log.faults]
    unseen = [
        (log.name_of(s.row), f"{s.start_m:.1f} to {s.stop_m:.1f}", s.reason) for s in log.unseen()
    ]
    branches = [
        (b["id"], b["row_name"], f"{b['start_m']:.1f}", b["length_m"], b["blossoms"], b["buds"])
        for b in branch_records(log)
    ]
    frames = (
        f"<figure>{_image(jpeg, 'jpeg', 'An annotated frame')}"
        f"<figcaption>{escape(caption)}</figcaption></figure>"
        for caption, jpeg in log.samples
    )
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><link rel="icon" href="data:,">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1>",
        f'<ul class="notes">{notes}</ul>' if notes else "",
        *_rows(log, known),
        "<h2>Summary</h2>",
        _table((), _flat({name: value for name, value in summary.items() if name != "notes"})),
        f"<h2>Faults</h2>{_table(('row', 'spindle at (m)', 'reason'), faults)}",
        f"<h2>Unseen stretches</h2>{_table(('row', 'place (m)', 'reason'), unseen)}",
        "<h2>Branches</h2>",
        _table(("id", "row", "from (m)", "length (m)", "blossoms", "buds"), branches),
        f'<h2>Frames</h2><div class="frames">{"".join(frames)}</div>',
        "<h2>Timings</h2>",
        _table((), [(name, f"{ms:.1f}") for name, ms in timings.items()]),
        "</html>",
    ]
    write_whole(path, "\n".join(parts).encode(errors="replace"))


def _rows(log: DriveLog, known: Sequence[HandCount]) -> Iterator[str]:
    rows = {row: stretches for row, stretches in log.rows().items() if any(stretches.values())}
    for row in sorted(sorted(rows, key=lambda row: -len(rows[row]))[:_MOST_ROWS]):
        plot = _image(plot_row(log, row, rows[row], known), "png", "Load, rpm and canopy density")
        yield f"<h2>Row {escape(log.name_of(row))}</h2>"
        yield f"{plot}<p>Estimated allows for hidden flowers. Red is unseen.</p>"
    if len(rows) > _MOST_ROWS:
        yield f"<p>These are the {_MOST_ROWS} longest of {len(rows)} rows.</p>"


def _flat(figures: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in figures.items():
        words = prefix + name.replace("_", " ")
        if isinstance(value, Mapping):
            yield from _flat(value, f"{words}: ")
        else:
            yield words.removesuffix(" m") + " (m)" * name.endswith("_m"), value


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object], tag: str) -> str:
        texts = ("–" if cell is None else escape(str(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>"

    if not (rows := list(rows)):
        return "<p>None.</p>"
    body = "".join(line(row, "td") for row in rows[:_MOST_LINES])
    if not headings:
        return f"<table>{body}</table>"
    more = f"<p>These are the first {_MOST_LINES} of {len(rows)}.</p>" * (len(rows) > _MOST_LINES)
    return f'<div class="scroll"><table>{line(headings, "th")}{body}</table></div>{more}'


def _image(content: bytes, kind: str, description: str) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    return f'<img alt="{description}" src="{source}">'
