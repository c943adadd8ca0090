"""Comments as a dataset has them: under pseudonyms, and without what names their authors."""

import unicodedata
from collections.abc import Iterator
from typing import Any

from xxhash import xxh3_128_intdigest

from blogquality.exports.dataset.redaction import ThreadRedactor
from blogquality.posts.post import Post

_NO_NAMES = frozenset(
    """anonymous anon unknown guest deleted [deleted] anonym anonyme anónimo anônimo anonimo anoniem
    аноним анонимный 匿名 익명 ناشناس""".split()
)


class Pseudonyms:
    """Numbers the commenters as they appear. A number, unlike a hash, cannot confirm a guess."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def of(self, name: str | None) -> str | None:
        """The same for a name in any letter case or spacing; None for an anonymous commenter."""
        key = " ".join(unicodedata.normalize("NFKC", name or "").casefold().split())
        if not key or key in _NO_NAMES:
            return None
        digest = xxh3_128_intdigest(key.encode(errors="replace"))  # which is smaller in memory
        return f"commenter-{self._numbers.setdefault(digest, len(self._numbers) + 1)}"

    def comment_rows(self, post: Post) -> Iterator[dict[str, Any]]:
        """A blog's own id for a comment may hold a URL or a name, so each gets a new one.

        A pingback loses its text, which is the title or an excerpt of its author's page.
        """
        comments = post.comments or []
        ids = {each.id: f"{post.id}-{n}" for n, each in enumerate(comments, 1)}
        authors = [self.of(each.author) for each in comments]
        names = {
            each.author: author
            for each, author in zip(comments, authors, strict=True)
            if each.author and author and each.kind == "comment"
        }
        sites = {each.author_url for each in comments if each.author_url}
        redactor = ThreadRedactor(names, sites, post)
        for n, (each, author) in enumerate(zip(comments, authors, strict=True), 1):
            yield {
                "id": f"{post.id}-{n}",
                "text": "[pingback]" if each.kind == "pingback" else redactor.redact(each.text),
                "post_id": post.id,
                "parent_id": ids.get(each.parent_id or ""),
                "kind": each.kind,
                "author": author,
                "published_at": each.published_at,
            }
