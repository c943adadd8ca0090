"""No command writes over one of its own inputs, or a collection's."""

import os
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from scrapy.settings import Settings

from blogquality import UserError
from blogquality.spiders.feed_files import check_feed_files
from blogquality.storage.inputs import record_inputs
from blogquality.storage.state import read_seed_list

from support import command, run

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def seeds(cli):
    """The seeds of `c`, a collection that has no record of its inputs."""
    shutil.copytree(STORED / "2/collection", "c")
    return list(read_seed_list(Path("c")))


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def refused(cli, *words):
    """The message for a command whose last word is a file that it must leave alone."""
    before = Path(words[-1]).read_bytes()
    message = cli(*words, status=2)
    assert "will not write over" in message
    assert Path(words[-1]).read_bytes() == before
    return message


@pytest.mark.parametrize(
    "form",
    [
        "url,label,notes\n{},good,mine\n",
        "url,label\n{},good\n",
        "Title;Address\r\nA;{}\r\nNew;https://new.test/\r\n",
        "# mine\n{}\n",
        '<opml><body><outline htmlUrl="{}"/></body></opml>',
    ],
)
def test_a_seed_list_is_known_by_its_content(cli, seeds, form):
    write("blogs.csv", form.format(seeds[0]))
    Path("link.csv").symlink_to("blogs.csv")
    for words in (
        ("export", "c", "--out", "blogs.csv"),
        ("export", "c/features.csv", "--out", "link.csv"),
        ("export", "c", "--format", "jsonl", "--out", "c/../blogs.csv"),
        ("shortlist", "c", "--out", "blogs.csv"),
        ("check", "c", "--opml", "blogs.csv"),
        ("query", "c", "SELECT url, label FROM blogs", "--out", "blogs.csv"),
    ):
        assert "seed list" in refused(cli, *words)


def test_an_export_with_a_column_of_notes_stays(cli, seeds):
    cli("export", "c", "--out", "blogs.xlsx")
    book = openpyxl.load_workbook("blogs.xlsx")
    book.active.cell(1, book.active.max_column + 1, "my notes")
    book.save("blogs.xlsx")
    refused(cli, "export", "c", "--out", "blogs.xlsx")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.opml", "a.arff", "a.wacz", "c/mine.csv"])
def test_an_earlier_export_is_replaced(cli, seeds, name):
    for _ in range(2):
        assert "Wrote" in cli("export", "c", "--out", name)
    shutil.rmtree("c/index")  # then only its form tells
    assert "Wrote" in cli("export", "c", "--out", name)


def test_results_replace_each_other_and_unrelated_files(cli, seeds):
    write("r.csv", "url\nhttps://unrelated.test/\n")
    for sql in ("SELECT url FROM blogs", "SELECT seed AS url, 1 AS n FROM blogs", "SELECT 7 AS n"):
        cli("query", "c", sql, "--out", "r.csv")
    assert Path("r.csv").read_text() == "n\n7\n"


def test_an_export_that_became_the_seed_list_stays(cli, seeds):
    cli("export", "c", "--out", "list.opml")
    shutil.rmtree("c/index")
    os.utime("list.opml", (0, 0))
    assert "seed list" in refused(cli, "export", "c", "--out", "list.opml")
    cli("export", "c", "--out", "list.csv")
    record_inputs(Path("c"), [Path("list.csv")])
    shutil.move("c", "moved")
    shutil.copy("list.csv", "renamed.csv")
    assert "was made from" in refused(cli, "export", "moved", "--out", "renamed.csv")
    write("list.csv", Path("list.csv").read_text() + "\n")
    assert "seed list" in refused(cli, "export", "moved", "--out", "list.csv")


def test_no_file_of_a_collection_is_replaced(cli, seeds):
    shutil.copytree("c", "other")
    write("c/features.edited.csv", "mine")
    os.link("c/rejected.csv", "hard.csv")
    Path("door").symlink_to("c/state")
    shutil.move("c/warc", "disk")
    Path("c/warc").symlink_to("../disk")
    for name in (
        *("c/harvest.csv", "c/features.edited.csv", "other/harvest-failures.csv", "hard.csv"),
        *("door/seeds.json", "other/collection.json", next(Path("disk").iterdir())),
    ):
        assert "collection" in refused(cli, "export", "c", "--format", "csv", "--out", name)
    for name in ("c/index/posts", "c/warc/posts"):
        assert "collection" in cli("export", "c", "--format", "markdown", "--out", name, status=2)
    table = STORED / "2/table.csv"
    assert "collection" in cli("train", table, "--out", "c/state", status=2)


def test_other_inputs_are_not_replaced(cli, seeds):
    write("rules.txt", '[[rule]]\nname = "any"\ncolumn = "feed_entry_count"\nat_least = 1\n')
    refused(cli, "check", "c", "--rules", "rules.txt", "--out", "rules.txt")
    refused(cli, "query", "c", "FROM 'notes.csv'", "--out", write("notes.csv", "a\n1\n"))
    cli("rank", "c", "--outside", write("ranks.csv", "1,moss.test\n"))
    write("ranks.csv", "1,moss.test\n2,fern.test\n")
    shutil.copy(STORED / "2/ensemble.json", "m.json")
    shutil.copy(next(Path("c/warc").iterdir()), "old.gz")
    with zipfile.ZipFile("theirs.wacz", "w") as package:
        package.writestr("datapackage.json", '{"software": "another"}')
    for name in ("ranks.csv", "m.json", "old.gz", "theirs.wacz", write("mine.py", "")):
        refused(cli, "export", "c", "--format", "csv", "--out", name)
    assert "two results" in cli("check", "c", "--out", "x", "--opml", "./x", status=2)
    assert "two results" in cli("rank", "c", "--out", "x", "--graphml", "x", status=2)


def test_an_imported_export_stays(cli, seeds):
    cli("export", "c", "--out", "a.wacz")
    cli("import", "a.wacz", "--out", "d")
    assert "was made from" in refused(cli, "export", "d", "--out", "a.wacz")


def test_scrapys_feeds_keep_off_the_inputs(seeds):
    def check(name, **arguments):
        settings = Settings({"FEEDS": {name: {"format": "csv"}}, "HOST_LISTS": "hosts"})
        check_feed_files(settings, "blogs", arguments)

    write("blogs.csv", f"url\n{seeds[0]}\n")
    Path("hosts").mkdir()
    write("hosts/ads.txt", "ads.test\n")
    for name, arguments in (
        ("blogs.csv", {"seeds": "blogs.csv"}),
        ("%(name)s.csv", {"seeds": "blogs.csv"}),
        (Path("blogs.csv").resolve().as_uri(), {"out": "c"}),
        ("blogs.csv", {"replay": "c", "out": "new"}),
        ("output/blogs/features.csv", {"seeds": "blogs.csv"}),
        ("hosts/ads.txt", {"seeds": "blogs.csv"}),
    ):
        with pytest.raises(UserError, match="will not write over"):
            check(name, **arguments)
    for name in ("rows.csv", "stdout:", "c/rows.csv"):
        check(name, seeds="blogs.csv", out="c")


def test_the_log_file_does_not_empty_the_seed_list(web, out):
    seeds = out.with_suffix(".txt")
    seeds.write_text(url := web.host().url)
    refused = run(command(out, seeds, LOG_FILE=seeds, LOG_FILE_APPEND=0), status=2)
    assert "will not write over" in refused.stderr
    assert seeds.read_text() == url
