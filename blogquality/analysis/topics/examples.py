"""Read a user's examples of categories, and apply them to a collection."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy import sparse

from blogquality.analysis.topics.categories import CategoryClassifier
from blogquality.analysis.topics.vectors import TermVectors
from blogquality.errors import UserError
from blogquality.extract.typed_urls import typed_url
from blogquality.storage.index.cells import key_of
from blogquality.storage.index.directory import BlogDirectory
from blogquality.storage.labels import label_key
from blogquality.tables.delimited import without_summary
from blogquality.tables.reading import read_cells
from blogquality.utils.credentials import without_credentials

_CATEGORY = re.compile(r"categor(?:y|ies)|label|class|topic|tag", re.I)
_EXAMPLE = re.compile(r"url|blog|site|link|text|words|example", re.I)


@dataclass(frozen=True)
class CategoryExample:
    """A line of a user's file: a category, and a blog, page or text that belongs to it."""

    line: int
    category: str
    content: str
    """A URL, or words."""

    @property
    def url(self) -> str | None:
        return None if " " in self.content else typed_url(self.content)


def read_examples(path: Path) -> list[CategoryExample]:
    """Read a table of examples. Without a header, the column with less text has the categories."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**24))
    rows = [(n, [c.strip() for c in cells]) for n, cells in read_cells(path, "file of examples")]
    rows = without_summary([(n, k) for n, k in rows if any(k) and not k[0].startswith("#")])
    for place, (_, cells) in enumerate(rows[:20]):
        names, contents = (
            [n for n, c in enumerate(cells) if k.fullmatch(c)] for k in (_CATEGORY, _EXAMPLE)
        )
        if names and contents:
            rows = rows[place + 1 :]
            break
    else:
        lengths = [sum(len("".join(cells[n : n + 1])) for _, cells in rows) for n in (0, 1)]
        names, contents = ([0], [1]) if lengths[0] < lengths[1] else ([1], [0])
    examples, spellings = [], dict[str, str]()
    for line, cells in rows:
        category, content = (
            next((cells[n] for n in k if n < len(cells) and cells[n]), "")
            for k in (names, contents)
        )
        if not category or not content:
            raise UserError(f"{path}, line {line}: give a URL or a text, and its category")
        category = spellings.setdefault(label_key(category), category)
        examples.append(CategoryExample(line, category, without_credentials(content)))
    if not examples:
        raise UserError(f"{path} holds no examples; write url,category and then a line for each")
    return examples


class Categorizer:
    """A classifier for a collection's blogs or posts, learned from a user's examples."""

    def __init__(
        self, vectors: TermVectors, directory: BlogDirectory, examples: list[CategoryExample]
    ) -> None:
        self._vectors, self._directory = vectors, directory
        self.unusable: list[CategoryExample] = []
        labels, rows = [], []
        for example in examples:
            vector = self._vector(example)
            if vector is None or not vector.nnz:
                self.unusable.append(example)
            else:
                labels.append(example.category)
                rows.append(vector)
        self.by_blogs = all(self._blog(k.url) is not None for k in examples if k.url)
        """Whether no example is a single page."""
        if lost := sorted({example.category for example in examples} - set(labels)):
            raise UserError(
                f"the collection has no text for any example of {lost[0]}; "
                "name blogs or pages that it holds, or give words"
            )
        matrix = sparse.vstack(rows, format="csr")
        self._categories = CategoryClassifier(matrix, labels, vectors.of_pages)

    def _blog(self, url: str) -> int | None:
        """The node whose home page has this URL."""
        nodes = self._directory.nodes
        node = nodes.find(url)
        return node if node is not None and key_of(nodes.names[node]) == key_of(url) else None

    def _vector(self, example: CategoryExample) -> Any:
        vectors = self._vectors
        if example.url is None:
            return vectors.of_texts([example.content])
        of_blogs = vectors.of_blogs  # first, since it gives imported sites their nodes
        if (node := self._blog(example.url)) is not None:
            return of_blogs[[node]]
        row = vectors.row_of_key.get(key_of(example.url))
        return None if row is None else vectors.of_pages[[row]]

    def rows(self, *, of_blogs: bool, least: float) -> list[dict[str, Any]]:
        """A row with the category of each blog, or of each post.

        In a collection without blogs or feeds, as after an import, sites stand for blogs and pages
        for posts.
        """
        vectors, directory = self._vectors, self._directory
        if of_blogs:
            nodes = list(directory.blogs) or list(range(vectors.of_blogs.shape[0]))
            titles = {node: member.title for node, member in directory.blogs.items()}
            about = [(directory.nodes.names[node], titles.get(node)) for node in nodes]
            matrix = vectors.of_blogs[nodes]
        else:
            chosen = [n for n, page in enumerate(vectors.pages) if page["is_post"]]
            chosen = chosen or list(range(len(vectors.pages)))
            about = [(vectors.pages[n]["url"], vectors.pages[n]["title"]) for n in chosen]
            matrix = vectors.of_pages[chosen]
        matches = self._categories.match(matrix, least)
        return [
            {"url": url, "title": title, "category": match.category, "confidence": match.confidence}
            | {"words": ", ".join(vectors.top_words(match.evidence, 5)) if match.category else None}
            for (url, title), match in zip(about, matches, strict=True)
        ]
