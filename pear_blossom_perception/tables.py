"""Tables as spreadsheets save them."""

import csv
from pathlib import Path

from .files import read_text


def read_rows(path: Path) -> list[tuple[int, list[str]]]:
    """Line numbers and cells, without the rows that fill one cell or none, as titles do."""
    lines = read_text(path).splitlines()

    def lines_with(separator: str) -> int:
        return sum(separator in line for line in lines)

    # Beside semicolons or tabs, a comma is a decimal one.
    separator = max("\t;", key=lines_with)
    separator = separator if 2 * lines_with(separator) > lines_with(",") else ","
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return [(number, row) for number, row in rows if sum(map(bool, row)) > 1]
