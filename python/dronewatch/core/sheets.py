"""CSV in which a name stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

# Without it, Excel takes a file for the system's old code page.
BYTE_ORDER_MARK = "\ufeff"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_WHOLE = "(0|[1-9][0-9]{0,10})"  # which it shows as it was written
# What a spreadsheet would run as a formula, or read as a truth value, a number or a date.
_NOT_TEXT = re.compile(
    rf"[=+\-@#\t\r]|(true|false)$|(?!{_WHOLE}$)(?=.*\d)([\d\s.,:/%$€£()+\-e]|[ap]m|{_MONTH})+$",
    re.IGNORECASE,
)


def as_text_cell(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _NOT_TEXT.match(cell) else cell


def csv_lines(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    writer = csv.writer(line := io.StringIO())
    for row in rows:
        writer.writerow(map(as_text_cell, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()
