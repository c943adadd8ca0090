"""Sort a collection's blogs or posts into the categories of a user's examples."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from blogquality.analysis.topics.examples import Categorizer, CategoryExample, read_examples
from blogquality.analysis.topics.vectors import TermVectors
from blogquality.errors import UserError
from blogquality.storage.index.directory import BlogDirectory
from blogquality.storage.index.store import Index

COLUMNS = ("url", "title", "category", "confidence", "words")


@dataclass(frozen=True)
class Categorization:
    """The category of each blog or post, in rows that have the keys `COLUMNS`."""

    rows: list[dict[str, Any]]
    of_blogs: bool
    unusable: list[CategoryExample]
    """The examples for which the collection has no text."""


def categorize(
    folder: Path, examples_file: Path, unit: str | None, confidence: float
) -> Categorization:
    """Categorize the `blogs` or the `posts`; by default the posts if any example is one page."""
    if not 0 <= confidence <= 1:
        raise UserError(f"--confidence {confidence} will not do; give a number from 0 to 1")
    examples = read_examples(examples_file)
    with Index(folder) as index:
        directory = BlogDirectory(folder)
        categorizer = Categorizer(TermVectors(index, directory), directory, examples)
        of_blogs = unit == "blogs" if unit else categorizer.by_blogs
        rows = categorizer.rows(of_blogs=of_blogs, least=confidence)
    return Categorization(rows, of_blogs, categorizer.unusable)
