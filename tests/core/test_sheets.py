import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronewatch.core.sheets import as_text_cell, csv_lines

NOT_TEXT = (
    "=1+1",
    "+a",
    "-a",
    "@a",
    "\t=a",
    "007",
    "1e5",
    "3/4",
    "5%",
    "TRUE",
    "May 2",
    "2027-01-31",
)
TEXT = "17", "elrs_2g4", "new-1", "Mavic 3", "may", "e", "2027-01-31T22:00:00+00:00", "a=1", ""


@pytest.mark.parametrize("name", NOT_TEXT)
def test_what_a_spreadsheet_would_run_or_convert_is_marked_as_text(name):
    assert as_text_cell(name) == f"'{name}"


@pytest.mark.parametrize("cell", [*TEXT, -1.5, None])
def test_the_rest_is_left_alone(cell):
    assert as_text_cell(cell) == cell


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_any_text_is_one_cell(text):
    ((cell, last),) = csv.reader(csv_lines([[text, 1]]))
    assert cell in (text, f"'{text}") and last == "1" and not cell.startswith(tuple("=+-@"))
