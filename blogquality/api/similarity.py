"""Test two pages for the same text or the same template."""

from collections.abc import Mapping
from pathlib import Path

from blogquality.analysis.similarity.pages import (
    TEMPLATE_METHODS,
    TEXT_METHODS,
    Similarity,
    SimilarityMethod,
)
from blogquality.errors import Refusal, UserError
from blogquality.extract.html.page import Page
from blogquality.storage.capture import Capture
from blogquality.tables.user_files import read_bytes

Markup = str | bytes | Path | Page | Capture


def near_duplicate(
    one: Markup, other: Markup, method: str = "shingles", threshold: float | None = None
) -> Similarity:
    """Whether two pages have nearly the same main text, by `shingles` or by `fingerprint`."""
    return _method(TEXT_METHODS, method)(page_of(one), page_of(other), threshold)


def same_template(
    one: Markup, other: Markup, method: str = "paths", threshold: float | None = None
) -> Similarity:
    """Whether two pages are built alike, by tag `paths` or by `tree` edit distance."""
    return _method(TEMPLATE_METHODS, method)(page_of(one), page_of(other), threshold)


def all_similarities(one: Markup, other: Markup) -> dict[str, dict[str, Similarity]]:
    """The answers to `near_duplicate` and `same_template` by each method, the default first."""
    pages = page_of(one), page_of(other)
    questions = {"near_duplicate": TEXT_METHODS, "same_template": TEMPLATE_METHODS}
    return {
        question: {name: method(*pages) for name, method in methods.items()}
        for question, methods in questions.items()
    }


def _method(methods: Mapping[str, SimilarityMethod], name: str) -> SimilarityMethod:
    if name not in methods:
        raise UserError(f"no method {name}; there are {' and '.join(methods)}")
    return methods[name]


def page_of(given: Markup) -> Page:
    """Parse a page, however it is given. A string is HTML, and a Path names a file."""
    if isinstance(given, Page):
        return given
    if isinstance(given, Capture):
        if given.page is None:
            raise UserError(f"the capture of {given.url} is no HTML page; name another")
        return given.page
    try:
        if isinstance(given, str):
            return Page(
                "http://page.invalid/", given.encode(errors="replace"), "text/html; charset=utf-8"
            )
        return Page(
            "http://page.invalid/", read_bytes(given, "page") if isinstance(given, Path) else given
        )
    except Refusal as refusal:
        name = given if isinstance(given, Path) else "the page"
        raise UserError(f"cannot parse {name}: {refusal.detail}") from refusal
