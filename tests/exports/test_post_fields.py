"""Comments, authors and identity in each format of posts."""

import io
import json
import re
from datetime import timedelta, timezone
from pathlib import Path
from random import Random

import pytest
from markdown_it import MarkdownIt
from pyarrow import parquet
from selectolax.lexbor import LexborHTMLParser
from xxhash import xxh3_64_hexdigest

from blogquality import open_collection
from blogquality.demo.server import Reply
from blogquality.exports.comments import thread_markdown
from blogquality.exports.folder import RECORD
from blogquality.extensions.rows import SafeXmlExporter
from blogquality.posts.comment import Comment
from blogquality.posts.thread.reading_order import threaded

from commented import commented_blog
from support import HOME, NOW, imported, rss


def test_each_way_out_has_the_fields_of_a_post(cli, out):
    commented_blog(out)
    first, second, third = posts = list(open_collection(out).posts())
    assert [k.parent_id for k in second.comments] == [None, None, "1"]
    assert (first.comments, third.comments, third.completeness) == ([], None, "teaser")
    assert second.authors == ["Ann Moss", "Bo Fern"]
    cli("export", out, "--out", "posts.jsonl")
    cli("export", out, "--posts", "--out", "posts.parquet")
    cli("export", out, "--format", "markdown", "--out", "md")
    lines = list(map(json.loads, Path("posts.jsonl").read_text().splitlines()))
    rows = parquet.read_table("posts.parquet").to_pylist()
    files = [k.read_text().split("---\n", 2)[1:] for k in sorted(Path("md").glob("*/*.md"))]
    fields = (re.findall("(.*?): (.*)", head) for head, _ in files)
    heads = [{name: json.loads(value) for name, value in pairs} for pairs in fields]
    for name in ("id", "authors", "completeness", "record_id"):
        for found in (lines, rows, heads):
            assert [k[name] for k in found] == [getattr(post, name) for post in posts]
    assert [k["comments"] for k in lines] == [[], [k.to_json() for k in second.comments], None]
    assert [k["comments"] for k in rows] == [[], list(map(vars, second.comments)), None]
    assert [k.get("comment_count") for k in heads] == [0, 3, None]
    assert ["## Comments" in text for _, text in files] == [False, True, False]
    assert "{{" not in files[1][1]
    assert "<script" not in files[1][1]


def test_a_moved_post_keeps_its_place_in_the_record(cli, out):
    pages = commented_blog(out)
    cli(*(command := ("export", out, "--format", "markdown", "--out", "md")))
    record = Path("md", RECORD)
    record.write_text(re.sub(r'"exports": .*]', '"exports": ["another"]', record.read_text()))
    old, new, later = f"{HOME}2025/05/moss/", "http://fern.test/2025/05/moss/", NOW + timedelta(1)
    redirect = Reply(status=301, headers={"Location": new})
    imported(out, {(old, later): redirect, (new, later): pages[old]})
    assert cli(*command, "--json")["removed"] == ["moss.test/2025-05-02-soft-moss.md"]
    (file,) = Path("md").glob("*/*-moss.md")
    assert f'former_urls: ["{old}"]' in file.read_text()


def rendered(comments):
    return LexborHTMLParser(MarkdownIt("commonmark").render(thread_markdown(comments)))


def test_a_thread_reads_as_nested_quotations():
    in_oslo = NOW.astimezone(timezone(timedelta(hours=2)))
    comments = [
        Comment("1", None, "comment", "Ann", "http://ann.test/", in_oslo, "", "Soft.\n\n> Is it?"),
        Comment("2", None, "pingback", "Links", published_at=NOW),
        Comment("3", "1", text="*Very*"),
    ]
    assert thread_markdown(comments).split("\n") == [
        *("## Comments", "", "> [**Ann**](http://ann.test/) · 2025-06-01 02:00 UTC+02:00", ">"),
        *("> Soft.", ">", "> > Is it?", ">"),
        *("> > **Anonymous**", "> >", r"> > \*Very\*", ""),
        "> **Links** · 2025-06-01 · pingback",
    ]


@pytest.mark.parametrize("name", ["<script>x</script>", "![a](b) [c](d)", "# a\n\n> b", "```"])
def test_a_name_stays_text(name):
    page = rendered([Comment("1", author=name, text=name), Comment("2", text="Next")])
    assert {node.tag for node in page.css("body *")} <= {"h2", "blockquote", "p", "strong"}
    assert page.css_first("blockquote p").text().split() == name.split()
    assert len(page.css("body > blockquote")) == 2


def test_a_deep_reply_names_whom_it_answers():
    chain = [Comment(str(n), str(n - 1), author=f"No. {n}") for n in range(2000)]
    bylines = rendered(chain).css("p")
    assert (len(bylines), bylines[-1].text()) == (2000, "No. 1999 · in reply to No. 1998")


@pytest.mark.parametrize("seed", range(20))
def test_any_parents_give_each_comment_once(seed):
    pick = Random(seed).randrange
    comments = [Comment(str(pick(9)), str(pick(12)), text=str(n)) for n in range(10)]
    above = []
    assert sorted(each.comment.text for each in threaded(comments)) == list("0123456789")
    for comment, depth, answers in threaded(comments):
        assert depth == 0 or (answers or above[depth - 1]).id == comment.parent_id
        above[depth:] = [comment]


def test_xml_has_no_control_character_within_a_comment():
    comment = Comment("1", text="a\x01b").to_json()
    exporter = SafeXmlExporter(file := io.BytesIO())
    exporter.export_item({"comments": [comment]})
    assert b"<parent_id></parent_id>" in file.getvalue()
    assert b"\x01" not in file.getvalue()


def test_a_record_that_knows_a_post_by_its_url_still_owns_the_file(cli, out):
    item = {"link": HOME + "a/", "title": "New", "description": "One"}
    imported(out, {HOME + "feed/": rss(item, link=HOME)})
    Path("md/moss.test").mkdir(parents=True)
    Path("md/moss.test/old.md").write_text("Ours")
    entry = {"path": "moss.test/old.md", "subject": xxh3_64_hexdigest(f"{HOME}a/ ".encode())}
    entry |= {"checksums": [xxh3_64_hexdigest(b"Ours")], "exports": ["another"]}
    Path("md", RECORD).write_text(f'{{"format": 1}}\n{json.dumps(entry)}\n')
    summary = cli("export", out, "--format", "markdown", "--out", "md", "--json")
    assert summary["removed"] == ["moss.test/old.md"]
