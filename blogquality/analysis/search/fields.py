"""The fields of a document in the full-text index, and their weights."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

import tantivy
from xxhash import xxh3_64_intdigest

from blogquality.extract.html.landmarks import WORTH
from blogquality.extract.text.signs import signed_words
from blogquality.extract.text.stems import rules_for, spellings_of, tokens_of
from blogquality.storage.index.documents import BLOCKS

WEIGHTS = {
    "title": 3.0,
    "anchors": 1.5,
    **{label.value: max(worth, 0.2) for label, worth in WORTH.items()},
}
_STORED = ("url", "key", "digest", "blog", "title", "language", "found_in", "anchors", *BLOCKS)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in WEIGHTS:
        builder.add_text_field(name, tokenizer_name="whitespace")
    builder.add_text_field("spellings", tokenizer_name="whitespace", index_option="basic")
    for name in ("site", "language", "rules"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in ("id", "date", "page"):
        builder.add_integer_field(name, indexed=name == "id", fast=True)
    builder.add_bytes_field("shown", stored=True)
    return builder.build()


SCHEMA = _schema()


def seconds(moment: datetime) -> int:
    """A time in UTC, with or without its zone, as the index's integer."""
    return (moment.replace(tzinfo=None) - datetime.min) // timedelta(seconds=1)  # noqa: DTZ901


def page_number(key: str) -> int:
    return xxh3_64_intdigest(key.encode()) >> 1


def hosts_of(site: str) -> set[str]:
    """The site, and the domains above it."""
    labels = site.split(".")
    return {site.partition(":")[0], *(".".join(labels[n:]) for n in range(len(labels)))}


def stored_fields(row: dict[str, Any]) -> dict[str, Any]:
    """The fields of a document that are stored, because a result shows them."""
    times = {name: f"{row[name]:%FT%TZ}" for name in ("date", "captured_at")}
    day = row["day"] and row["day"].isoformat()
    return {name: row[name] for name in _STORED} | times | {"published_on": day}


def spelling_term(word: str, language: str | None) -> str:
    """The term which says that a page of some language has a word in that very form."""
    return f"{rules_for(language)}:{word}"


def tokenize(row: Mapping[str, Any]) -> dict[str, str]:
    """The stems of a document's fields, the stemmer that made them, and its words as spelled."""
    language, texts = row["language"], {name: row[name] for name in WEIGHTS if row[name]}
    tokens, seen = {"rules": rules_for(language)}, set[str]()
    for name, text in texts.items():
        found = signed_words(text)
        tokens[name] = tokens_of(found, language)
        seen.update(found)
    return tokens | {"spellings": " ".join(spelling_term(k, language) for k in spellings_of(seen))}


def document_of(row: dict[str, Any], tokens: Mapping[str, str]) -> tantivy.Document:
    document, row["date"] = tantivy.Document(), row["date"] or row["captured_at"]
    for name, own in tokens.items():
        document.add_text(name, own)
    for site in hosts_of(row["site"]):
        document.add_text("site", site)
    document.add_text("language", row["language"] or "")
    document.add_integer("id", row["id"])
    document.add_integer("page", page_number(row["key"]))
    document.add_integer("date", seconds(row["date"]))
    document.add_bytes("shown", json.dumps(stored_fields(row), ensure_ascii=False).encode())
    return document
