"""The format `dataset`: what it keeps, what its datasheet says, and how it replaces its files."""

import errno
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from blogquality import __version__
from blogquality.analysis.learning.labels import calls_spam
from blogquality.demo.writing import Habits, write_posts
from blogquality.exports import posts as selected_posts
from blogquality.exports.dataset import blogs, shards
from blogquality.exports.dataset.exclusions import EXCLUSIONS
from blogquality.exports.dataset.provenance import without_contact
from blogquality.exports.folder import RECORD
from blogquality.extract import urls
from blogquality.posts.comment import Comment
from blogquality.posts.post import Post
from blogquality.storage.labels import ReviewLabels

from commented import commented_blog
from corpora import check_dataset, check_libraries, datasheet_of, rows_of, stated
from harvesting import publish
from support import HOME, NOW, imported, prose, rss


@pytest.fixture
def export(cli, out):
    def run(*options, status=0):
        return cli("export", out, "--format", "dataset", "--out", "ds", *options, status=status)

    return run


@pytest.fixture
def holding(out, monkeypatch):
    """Make the collection give these posts, each as the fields in which it is not a plain one."""
    imported(out, {HOME + "feed/": rss({"link": HOME + "a/", "description": "One"}, link=HOME)})

    def hold(**posts):
        plain = Post(HOME, blog=HOME, completeness="whole", published_at=NOW)
        made = [
            replace(plain, **{"id": k, "url": HOME + k, "text": prose(k, 60)} | fields)
            for k, fields in posts.items()
        ]
        for name in ("stored_posts", "stored_heads"):
            monkeypatch.setattr(selected_posts, name, lambda *_: iter(made))

    return hold


def files_of(folder):
    files = (k for k in Path(folder).rglob("*") if k.is_file() and k.name != RECORD)
    return {k.relative_to(folder).as_posix(): k.read_bytes() for k in files}


def test_datasets_and_datatrove_read_what_the_datasheet_states(export, out, monkeypatch):
    commented_blog(out)
    monkeypatch.setattr(shards, "SHARD_CHARS", 1)
    assert "Wrote 2 posts and 3 comments of 1 blog" in export()
    assert len(check_dataset("ds", out)) == len(files_of("ds/posts")) == 2
    check_libraries("ds")
    assert stated("ds", "Method") == {"import": 2}
    assert [k["author"] for k in rows_of("ds", "comments")] == [f"commenter-{n}" for n in (1, 2, 3)]


def test_a_dataset_loads_without_comments_and_not_from_the_last_ones_cache(export, holding):
    for text in ("One", "Two"):
        holding(a={"language": "no", "text": text}, b={"language": "fa"})
        export()
        check_libraries("ds")
    assert rows_of("ds", "comments") == []
    assert [k["comment_count"] for k in rows_of("ds") + rows_of("ds", "blogs")] == [None] * 3


def test_each_left_out_post_counts_once_and_its_option_brings_it_back(export, holding):
    comments, other = [Comment("1", text="Hello")], "http://fern.test/"
    holding(
        plain={},
        duplicates={"text": prose("plain", 60), "comments": comments},
        reserved={"reservations": ["noai"], "url": other + "a", "blog": other},
        protected={"completeness": "protected", "text": ""},
        teasers={"completeness": "teaser"},
        summaries={"completeness": "summary"},
        empty={"text": " ", "markdown": "![](a.png)"},
        both={"reservations": ["tdm"], "completeness": "teaser"},
    )
    counts = dict.fromkeys(EXCLUSIONS, 1) | {"reserved": 2, "spam": 0}
    assert export("--json")["left_out"] == counts
    assert stated("ds", "Reason") == Counter({EXCLUSIONS[k]: n for k, n in counts.items()})
    assert "Of 8 posts gathered, the dataset keeps 1 and leaves out 7" in datasheet_of("ds").text()
    assert (rows_of("ds", "comments"), [k["url"] for k in rows_of("ds", "blogs")]) == ([], [HOME])
    for reason in EXCLUSIONS.keys() - {"spam"}:
        assert sum(export(f"--include-{reason}", "--json")["left_out"].values()) == 6
        assert [k["id"] for k in rows_of("ds")] == ["plain", reason]
    assert export(*(f"--include-{reason}" for reason in EXCLUSIONS), "--json")["posts"] == 8
    assert stated("ds", "Reservation") == {"noai": 1, "tdm": 1}


def test_a_post_is_no_duplicate_of_one_that_is_left_out(export, holding):
    text = {"text": prose(1, 60)}
    holding(a=text | {"reservations": ["noai"]}, b=text, c=text)
    for options, expected in {
        (): {"b": None},
        ("--include-reserved",): {"a": None},
        ("--include-duplicates",): {"b": None, "c": HOME + "b"},
    }.items():
        export(*options)
        assert {k["id"]: k["duplicate_of"] for k in rows_of("ds")} == expected


def test_an_empty_dataset_is_refused_with_the_options_that_help(export, holding):
    holding(a={"reservations": ["noai"], "completeness": "summary"})
    error = export(status=2)
    assert "1 post (reserved: 1); add --include-reserved --include-summaries" in error
    assert not Path("ds").exists()
    assert export("--include-reserved", "--include-summaries", "--json")["posts"] == 1


def test_other_formats_refuse_the_options(cli, out):
    error = cli("export", out, "--out", "posts.jsonl", "--include-spam", status=2)
    assert "--include-spam is for --format dataset" in error


def test_a_harvest_is_described_and_the_users_own_data_stay_out(fake, export, out, monkeypatch):
    sites = [fake.host(), fake.host()]
    homes = [site.url + "/" for site in sites]
    terms = "https://creativecommons.org/licenses/by/4.0/"
    publish(sites[0], "wordpress", 6, extra=f'<a rel="license" href="{terms}">CC BY</a>')
    publish(sites[1], "hugo", write_posts("other", "de", NOW, Habits(posts=4)))
    fake.harvest(out, [homes[0] + "#my-list", homes[1]], CONTACT="me@uni.test")
    ReviewLabels(out).set(urls.identity(homes[0]), "my-verdict")
    ReviewLabels(out).set(urls.identity(homes[1]), "SEO spam")
    summary = export("--json")
    assert (summary["left_out"]["spam"], summary["suspected_spam"]) == (4, [homes[1]])
    assert len(check_dataset("ds", out)) == 6
    (blog,) = rows_of("ds", "blogs")
    assert (blog["url"], blog["title"], blog["is_harvested"]) == (homes[0], "A blog", True)
    assert (blog["licence"], stated("ds", "Licence")) == ("CC-BY-4.0", {"CC-BY-4.0": 6})
    export("--only", "my-verdict")
    sheet = datasheet_of("ds").text()
    assert f"blogquality/{__version__} (blog research crawler)\nobeyed" in sheet
    everything = repr([sheet, rows_of("ds"), rows_of("ds", "blogs")])
    assert [k for k in ("my-", "uni.test", str(out)) if k in everything] == []
    monkeypatch.setattr(blogs, "SUSPECTED", 0)  # so that the model suspects both
    assert "--include-spam" in export(status=2)
    ReviewLabels(out).set(urls.identity(homes[0]), "not spam")
    assert export("--json")["posts"] == 6
    assert export("--include-spam", "--include-duplicates", "--json")["posts"] == 10


def test_which_labels_say_spam():
    assert all(map(calls_spam, ["Spam.", "link_spam", "splogs", "spam blog"]))
    assert not any(map(calls_spam, ["not spam", "non-spam", "nonspam", "bad", "scampi", ""]))


@pytest.mark.parametrize(
    ("agent", "public"),
    [
        (
            "blogquality/1 (blog research crawler; +Jo (a@b.c))",
            "blogquality/1 (blog research crawler)",
        ),
        ("Mozilla/5.0 (compatible; Jo Doe; +https://jo.test/) Bot/2", "Mozilla/5.0 Bot/2"),
        ("mybot by Jo jo@uni.test https://uni.test/~jo uni.test/1", "mybot"),
        ("jo@uni.test", None),
    ],
)
def test_a_user_agent_loses_its_contact(agent, public):
    assert without_contact(agent) == public


def test_web_text_stays_text_in_the_datasheet(export, holding):
    text = "http://a.test/`x`|<img src=x>\n\n# [a](b) {{ 7 * 7 }}\n---\n"
    holding(a={"licence": text, "language": text})
    export()
    sheet = datasheet_of("ds")
    assert (len(sheet.css("h1")), sheet.css("img"), sheet.css("a[href=b]")) == (1, [], [])
    for heading in ("Licence", "Language"):
        ((shown, posts),) = stated("ds", heading).items()
        assert ("[a](b) {{ 7 * 7 }}" in shown, posts) == (True, 1)
    assert "language: []\n" in Path("ds/README.md").read_text()


def test_exporting_again_leaves_no_stale_shard(export, holding, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_CHARS", 1)
    holding(a={}, b={"completeness": "teaser"})
    export()
    first = files_of("ds")
    export("--include-teasers", "--blog", HOME)
    assert len(files_of("ds/posts")) == 2
    export()
    assert files_of("ds") == first


def test_an_edited_datasheet_is_neither_lost_nor_made_wrong(export, holding):
    holding(a={}, b={"completeness": "teaser"})
    export()
    Path("ds/README.md").write_text("With my citation")
    before = files_of("ds")
    assert "README.md, which you edited" in export("--include-teasers", status=2)
    assert files_of("ds") == before
    Path("ds/README.md").rename("ds/mine.md")
    assert export("--include-teasers", "--json")["posts"] == 2


def test_a_folder_with_commenters_names_gets_no_dataset(cli, export, out):
    commented_blog(out)
    cli("export", out, "--format", "markdown", "--out", "ds")
    assert "holds another export" in export(status=2)


def test_a_full_disk_leaves_the_last_export(export, holding, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    holding(a={}, b={"completeness": "teaser"})
    export()
    before = files_of("ds")
    monkeypatch.setattr(shards.RowWriter, "_flush", fail)
    assert "space" in export("--include-teasers", status=1)
    assert files_of("ds") == before


@pytest.mark.parametrize("renames", range(1, 5))
def test_a_stop_among_the_renames_leaves_no_datasheet(export, holding, monkeypatch, renames):
    holding(a={}, b={"completeness": "teaser"})
    export()
    calls, rename = count(1), Path.replace

    def stopping(partial, target):
        if target.name != RECORD and "ds" in target.parts and next(calls) == renames:
            raise OSError(errno.EIO, "Stopped")
        return rename(partial, target)

    monkeypatch.setattr(Path, "replace", stopping)
    export("--include-teasers", status=1)
    assert len(files_of("ds")) == renames - 1
    assert "README.md" not in files_of("ds")
    Path("ds", f"{RECORD}.0123abcd.partial").write_text("What a kill leaves")
    export("--include-teasers")
    assert (len(files_of("ds")), stated("ds", "Table")["posts"]) == (4, 2)
