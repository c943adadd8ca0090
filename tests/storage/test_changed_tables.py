"""Whatever happens to features.csv and rejected.csv, readers get what the WARC files say."""

import csv
import errno
import io
import shutil
from pathlib import Path

import pytest

from blogquality import open_collection
from blogquality.storage import tables
from blogquality.storage.checksums import TableJournal, checksum_of
from blogquality.storage.folder import Collection, Snapshot
from blogquality.tables.reading import read_table

from fakeweb import FakeWeb
from support import ROOT

COUNT = "SELECT count(*) AS n, sum(feed_entry_count)::INT AS entries FROM blogs"
RIGHT = [{"n": 3, "entries": 24}]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        fake = FakeWeb(patch)
        sites = [fake.blog(language=language) for language in ("en", "de", "ru")]
        return fake.crawl(tmp_path_factory.mktemp("tables") / "c", [*sites, fake.host()]).out


@pytest.fixture
def folder(crawled, tmp_path):
    return shutil.copytree(crawled, tmp_path / "c")


def saved(path, change=lambda rows: rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    rows = change(list(csv.reader(path.read_text("utf-8").splitlines())))
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding, "replace"))
    return path.read_bytes()


def each_cell(change):
    return lambda rows: [rows[0], *([change(cell) for cell in row] for row in rows[1:])]


def without_checksums(folder):
    for path in folder.glob("state/.*.crc32"):
        path.unlink()


def copies(folder):
    return [path.read_bytes() for path in sorted(folder.glob("*.edited*.csv"))]


EDITS = {
    "semicolons": {"delimiter": ";", "encoding": "utf-8-sig"},
    "another charset": {"encoding": "utf-16"},
    "decimal commas": {"change": each_cell(lambda cell: cell.replace("0.", "0,"))},
    "one digit": {"change": each_cell(lambda cell: "9" if cell == "8" else cell)},
    "sorted": {"change": lambda rows: [rows[0], *reversed(rows[1:])]},
    "last row dropped": {"change": lambda rows: rows[:-1]},
    "row added": {"change": lambda rows: [*rows, rows[-1]]},
    "columns dropped": {"change": lambda rows: [row[:9] for row in rows]},
    "notes added": {"change": lambda rows: [[*row, "note"] for row in rows]},
    "emptied": {"change": lambda rows: []},
}


@pytest.mark.parametrize("has_checksums", [True, False])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_table_is_kept_and_written_anew(folder, caplog, edit, has_checksums):
    path = folder / tables.FEATURES
    original, edited = path.read_bytes(), saved(path, **EDITS[edit])
    if not has_checksums:
        without_checksums(folder)
    assert [len(read_table(folder)) for _ in range(2)] == [3, 3]
    assert (path.read_bytes(), copies(folder)) == (original, [edited])
    (message,) = caplog.messages
    assert "kept as features.edited.csv" in message


@pytest.mark.parametrize(
    "words",
    [
        ("query", "c", COUNT, "--json"),
        ("query", "c", "FROM rejected", "--json"),
        ("rank", "c", "--json"),
        ("check", "c/features.csv", "--json"),
    ],
    ids=lambda words: words[0],
)
def test_commands_answer_as_before(cli, folder, words):
    before = cli(*words)
    edited = [saved(folder / name, delimiter=";") for name in tables.TABLES]
    assert (cli(*words), copies(folder)) == (before, edited)
    (folder / tables.FEATURES).unlink()
    assert cli(*words) == before


def test_an_open_collection_notices_too_and_no_edit_replaces_another(folder):
    with open_collection(folder) as collection:
        edited = []
        for delimiter in "\t;":
            assert collection.query(COUNT).to_dict("records") == RIGHT
            edited.append(saved(folder / tables.FEATURES, delimiter=delimiter))
        assert collection.query(COUNT).to_dict("records") == RIGHT
    assert set(copies(folder)) == set(edited)


def test_a_running_crawl_is_left_alone_and_keeps_the_edit_itself(cli, folder, caplog):
    path = folder / tables.FEATURES
    with Collection(folder) as collection:
        edited = saved(path, delimiter=";")
        assert cli("query", folder, COUNT, "--json") == RIGHT
        assert path.read_bytes() == edited and "cannot be replaced now" in caplog.text
        collection.write_tables()
    assert copies(folder) == [edited]


def test_appended_rows_are_trusted_without_reading_the_warc(folder, monkeypatch):
    monkeypatch.setattr(Snapshot, "__init__", None)
    path = folder / tables.FEATURES
    for n in range(4):
        tables.append_row(path, list(read_table(folder)), {"url": f"http://{n}.test/"})
    assert len(read_table(folder)) == 7
    path.write_bytes(path.read_bytes().replace(b"http://0.test", b"http://9.test"))
    assert not TableJournal(path).is_intact()


def test_a_row_that_the_disk_has_no_room_for_is_no_edit(folder, monkeypatch):
    path, opened = folder / tables.FEATURES, Path.open

    def full(self, mode="r", *more, **options):
        if (self, mode) == (path, "ab"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(self, mode, *more, **options)

    monkeypatch.setattr(Path, "open", full)
    for _ in range(3):
        with pytest.raises(OSError, match="No space"):
            tables.append_row(path, ["url"], {"url": "http://moss.test/"})
    assert TableJournal(path).latest() == [checksum_of(path)]


def test_untouched_tables_of_format_1_stay_as_they_are(tmp_path, caplog):
    folder = shutil.copytree(ROOT / "tests/stored/1/collection", tmp_path / "c")
    before = (folder / tables.FEATURES).read_bytes()
    assert len(read_table(folder)) == 2
    assert (folder / tables.FEATURES).read_bytes() == before
    without_checksums(folder)
    with Collection(folder) as collection:
        collection.write_tables()
    assert (copies(folder), caplog.messages) == ([], [])


def test_without_warc_files_an_edited_table_is_refused(cli, folder):
    shutil.rmtree(folder / "warc")
    assert cli("query", folder, COUNT, "--json") == RIGHT
    edited = saved(folder / tables.FEATURES, delimiter=";")
    assert "no WARC files" in cli("query", folder, COUNT, status=2)
    assert (folder / tables.FEATURES).read_bytes() == edited
