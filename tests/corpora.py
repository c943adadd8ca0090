"""Read an exported dataset as its users do, and hold it against its datasheet and its WARC."""

import os
import re
from collections import Counter
from functools import partial
from pathlib import Path

from markdown_it import MarkdownIt
from pyarrow import parquet
from selectolax.lexbor import LexborHTMLParser
from warcio import ArchiveIterator

from blogquality.cli import main

os.environ["HF_HUB_OFFLINE"] = "1"  # which `datasets` reads when it is imported


def rows_of(dataset, table="posts"):
    return parquet.read_table(Path(dataset, table)).to_pylist()


def datasheet_of(dataset):
    text = Path(dataset, "README.md").read_text("utf-8").split("\n---\n", 1)[1]
    return LexborHTMLParser(MarkdownIt("commonmark").enable("table").render(text))


def stated(dataset, heading):
    """The numbers in the datasheet's table that starts with this heading, by their rows' names."""
    (table,) = (k for k in datasheet_of(dataset).css("table") if k.css("th")[0].text() == heading)
    numbers = Counter()
    for name, number, *_ in (row.css("td") for row in table.css("tbody tr")):
        numbers[name.text()] += int(re.sub(r"\D", "", number.text()) or 0)
    return numbers


def check_dataset(dataset, collection):
    """The tables agree with the datasheet, and each post has its WARC record. Gives the posts."""
    posts, comments, blogs = (rows_of(dataset, k) for k in ("posts", "comments", "blogs"))
    sizes = Counter(posts=len(posts), comments=len(comments), blogs=len(blogs))
    assert stated(dataset, "Table") == sizes
    assert stated(dataset, "Language") == Counter(k["language"] or "unknown" for k in posts)
    assert stated(dataset, "Licence") == Counter(k["licence"] or "none found" for k in posts)
    assert stated(dataset, "Method").total() == len(posts) == len({k["id"] for k in posts})
    assert Counter(k["blog"] for k in posts) == {k["url"]: k["post_count"] for k in blogs}
    threads = {k["id"]: k["comment_count"] for k in posts if k["comment_count"]}
    assert Counter(k["post_id"] for k in comments) == threads
    assert {k["parent_id"] for k in comments} <= {None, *(k["id"] for k in comments)}
    for post in posts:
        with Path(collection, "warc", post["warc_file"]).open("rb") as file:
            file.seek(post["warc_offset"])
            assert next(ArchiveIterator(file)).rec_headers["WARC-Record-ID"] == post["record_id"]
    return posts


def check_libraries(dataset):
    """`datasets` and datatrove read all the rows that the datasheet states."""
    from datasets import get_dataset_config_names, load_dataset
    from datatrove.pipeline.readers import ParquetReader

    sizes, path = stated(dataset, "Table"), Path(dataset).resolve()
    load = partial(load_dataset, str(path), split="train", cache_dir=f"{path}-cache")
    assert load().to_list() == rows_of(dataset)
    loaded = {name: load(name) for name in get_dataset_config_names(str(path))}
    assert {name: len(rows) for name, rows in loaded.items()} == +sizes
    for table in ("posts", "comments"):
        documents = [(k.id, k.text) for k in ParquetReader(str(path / table))()]
        assert documents == [(k["id"], k["text"]) for k in rows_of(dataset, table) if k["text"]]


def assert_makes_a_dataset(collection, truth):
    """Of a real engine's blog, whose generated text may pass for spam. Gives the posts."""
    dataset = collection.with_name("dataset")
    words = ["export", str(collection), "--format", "dataset", "--include-spam"]
    assert main([*words, "--out", str(dataset)]) == 0
    posts = check_dataset(dataset, collection)
    check_libraries(dataset)
    assert len(posts) + stated(dataset, "Reason").total() == len(truth["posts"])
    assert {post["completeness"] for post in posts} == {"whole"}
    return posts
