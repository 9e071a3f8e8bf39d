"""The one reader of text files, and the one reader of dates."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from cxrdraft import CxrdraftError, Drafter, cli
from cxrdraft.corpora import cells
from cxrdraft.corpora.table import read_table
from cxrdraft.dates import read_day, read_moment
from cxrdraft.imaging import read_identity
from cxrdraft.text_files import read_text
from pilot_site import tiny_film

TEXT = "Large effusion \N{EN DASH} 3 cm².\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_declares_the_character_set(tmp_path, encoding):
    (path := tmp_path / "a.csv").write_bytes(f"\ufeff{TEXT}".encode(encoding))
    assert read_text(path) == read_text(path, "windows-1252") == TEXT
    path.write_bytes(f"\ufeffid\ttext\r\n1\t{TEXT}".encode(encoding))
    assert read_table(path, ["text"])[0].get("text") == TEXT.strip()


@pytest.mark.parametrize(("encoding", "text"), [("windows-1252", TEXT), ("utf-16-le", "Clear.")])
def test_without_a_mark_it_is_named_or_refused(tmp_path, encoding, text):
    (path := tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_text(path, encoding) == text
    with pytest.raises(CxrdraftError, match=r"a.txt is not UTF-8 text.*--encoding"):
        read_text(path, "utf-8")
    with pytest.raises(CxrdraftError, match="not a character set"):
        read_text(path, "ansi-ish")


def test_a_prior_report_from_notepad_is_read(tmp_path, drafter, chest, monkeypatch):
    monkeypatch.setattr(Drafter, "load", lambda *_: drafter)
    (prior := tmp_path / "prior.txt").write_bytes(TEXT.encode("utf-16"))
    arguments = ["report", str(chest), "--prior-report", str(prior), "--format", "json"]
    assert '"prior": "present"' in CliRunner().invoke(cli.build(), arguments).stdout


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("20240301", datetime(2024, 3, 1)),
        (" 2024.03.01 ", datetime(2024, 3, 1)),
        ("2024/3/1 8:15", datetime(2024, 3, 1, 8, 15)),
        ("202403010815", datetime(2024, 3, 1, 8, 15)),
        ("20240301091500.5+0100", datetime(2024, 3, 1, 8, 15, 0, 500000, UTC)),
        ("2024-03-01T08:15:00Z", datetime(2024, 3, 1, 8, 15, tzinfo=UTC)),
        ("20240301+0000", datetime(2024, 3, 1, tzinfo=UTC)),
        *(
            (text, None)
            for text in ("", "2024", "20240230", "01/03/2024", "00000000", "2024-1-123")
        ),
    ],
)
def test_a_date_begins_with_its_year(text, moment):
    assert read_moment(text) == moment
    assert read_day(text) == (moment and moment.date())


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.datetimes(datetime(1960, 1, 1), datetime(2060, 1, 1)), st.sampled_from(".,"))
def test_a_spreadsheets_serial_is_its_date(moment, point):
    moment = moment.replace(microsecond=0)
    days = 45352 + (moment - datetime(2024, 3, 1)).total_seconds() / 86400
    serial = f"{days:.8f}".replace(".", point)
    assert cells.dates([serial]) == {serial: moment}


def test_a_year_of_two_digits_is_read_where_the_column_shows_the_order():
    assert cells.dates(["3/14/24", "3/1/24"])["3/1/24"] == datetime(2024, 3, 1)
    assert cells.dates(["3/1/24", "24-03-01"]) == {}


@pytest.mark.parametrize(
    ("written", "born", "age"),
    [
        ("000Y", "19600102", 63),
        ("000D", "19600101", 64),
        ("000Y", "20231220", 0),
        ("000Y", "", None),
        ("000D", "", 0),
        ("006M", "", 0.5),
    ],
)
def test_an_age_of_zero_is_checked_against_the_birth_date(written, born, age):
    assert read_identity(tiny_film(0, PatientAge=written, PatientBirthDate=born)).age == age
