"""Damage and full disks cost one line at most, and the next run is right."""

import os
import resource
import shutil
from random import Random

import pytest

from blogquality.storage import warc
from blogquality.storage.index import state_file

from support import BIN, article, imported, prose, run

PAGES = {
    f"http://b{n}.test/": article(
        f"Moss {n}", f"Moss {prose(n, 900)}", f'<a href="http://b{n // 2}.test/">fern</a>'
    )
    for n in range(4)
}
TEXTS = ("query", "c", "SELECT url, text FROM captures ORDER BY url", "--json")
SEARCH = ("search", "c", "moss", "--json")
QUESTIONS = {
    "captures": TEXTS,
    "documents": ("query", "c", "FROM links ORDER BY ALL", "--json"),
    "search": SEARCH,
    "links": (*SEARCH, "--weight", "rank"),
    "terms": (*SEARCH, "--distill"),
    "compact": (*SEARCH, "--prune", "0.1"),
    "pruned": (*SEARCH, "--prune", "0.1"),
}


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("part", QUESTIONS)
def test_a_flipped_bit_in_the_index_changes_no_answer(cli, part):
    folder, random = imported("c", PAGES) / "index" / part, Random(part)
    right = cli(*QUESTIONS[part])
    for pattern in ("state.json", "[!s.]*"):
        files = [path for path in folder.rglob(pattern) if path.is_file()]
        for path in files:
            flip(path, random.randrange(path.stat().st_size))
        assert cli(*QUESTIONS[part]) == right
    assert files


def test_a_large_index_is_read_through_after_a_failure(cli, monkeypatch):
    monkeypatch.setattr(state_file, "_ALWAYS_CHECKED_BYTES", 0)
    folder = imported("c", PAGES)
    right = cli(*TEXTS)
    for path in folder.glob("index/captures/records-*"):
        flip(path, -1)
        os.utime(path, (1, 1))
    assert "run the command again" in cli(*TEXTS, status=1)
    assert cli(*TEXTS) == right


def test_a_record_that_is_damaged_after_it_was_listed(cli, caplog):
    folder = imported("c", PAGES)
    right = cli(*TEXTS)
    (path,) = folder.glob("warc/*")
    with path.open("rb") as file:
        second = list(warc.scan(file))[1]
    flip(path, second.end - 6)
    shutil.copytree(folder, "d")
    assert f"{path.name} is damaged at byte {second.offset}" in cli(*TEXTS, status=2)
    assert cli(*TEXTS) == right[:1] + right[2:]
    assert len(cli("search", "d", "moss", "--json")) == 3
    assert "Left http://b1.test/ out of the index: its record is damaged" in caplog.messages


@pytest.mark.parametrize("before", [TEXTS, QUESTIONS["documents"]], ids=["parquet", "tantivy"])
def test_a_full_disk_while_indexing(cli, tmp_path, before):
    imported("c", PAGES)
    cli(*before)
    limits = {resource.RLIMIT_FSIZE: 8_000}
    result = run([BIN / "blogquality", *SEARCH], cwd=tmp_path, status=1, limits=limits)
    (line,) = result.stderr.splitlines()
    assert "cannot build c/index: file too large; make room" in line
    assert len(cli(*SEARCH)) == 4
