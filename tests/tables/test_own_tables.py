"""features.csv reads the same for SQL, for a table in memory and row by row."""

import pytest

from blogquality.errors import UserError
from blogquality.storage import tables
from blogquality.storage.checksums import Checksum, TableJournal
from blogquality.storage.index.store import Index
from blogquality.storage.index.tables import Tables
from blogquality.storage.tables import FEATURES, read_rows
from blogquality.tables.reading import read_table

from support import article, imported

TEXT = 'url,seed,title,feed_entry_count\na.test,a,"\'=Moss, ""fern""",3\nb.test,b,Grüße süß,\n'
TITLES = ['=Moss, "fern"', "Grüße süß"]


@pytest.mark.parametrize("unfinished", [b"", b"c.test,c", b'c.test,c,"Gr\xc3'])
def test_a_row_that_is_being_written_is_left_out(cli, tmp_path, monkeypatch, unfinished):
    monkeypatch.setattr(tables, "_CHARS_AT_ONCE", 1)
    imported("c", {"http://a.test/": article("Moss", "Moss.")})
    path = tmp_path / "c" / FEATURES
    path.write_bytes(TEXT.encode() + unfinished)
    written = Checksum().after(TEXT.encode())
    TableJournal(path).reset(written, written.after(unfinished + b",,\n"))
    assert list(read_rows(path, "title", "unknown")) == [[title, ""] for title in TITLES]
    assert list(read_table(path.parent)["title"]) == TITLES
    with Index(path.parent) as index:
        Tables(index).update()
        rows = index.db.execute("SELECT title, feed_entry_count FROM feature_rows").fetchall()
    assert rows == list(zip(TITLES, (3, None), strict=True))


@pytest.mark.parametrize("text", ["", "url,seed", "url,seed\n"])
def test_a_table_without_rows(tmp_path, text):
    (tmp_path / FEATURES).write_text(text)
    assert list(read_rows(tmp_path / FEATURES, "url")) == []


def test_a_collections_table_that_a_spreadsheet_has_saved_again(tmp_path):
    text = 'url;seed;title\r\na.test;a;"\'=Moss, ""fern"""\r\nb.test;b;Grüße süß\r\n'
    (tmp_path / FEATURES).write_bytes(text.encode("cp1252"))
    assert list(read_table(tmp_path)["title"]) == TITLES


def test_a_damaged_row_above_the_last_is_named(tmp_path):
    (tmp_path / FEATURES).write_text(TEXT + "c.test,c\nd.test,d,D,1\n", "utf-8")
    with pytest.raises(UserError, match="line 4: 2 cells under 4 columns"):
        read_table(tmp_path)
