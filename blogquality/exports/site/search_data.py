"""The texts that the search page reads. They are scripts, since `file:` pages can fetch nothing."""

from collections.abc import Callable

from blogquality.exports.posts import as_json
from blogquality.exports.site.contents import BlogContents, ContentsEntry
from blogquality.posts.post import Post

PIECE_CHARS = 500_000


class SearchData:
    """Writes a blog's posts in pieces, each of which calls `addPosts` in `static/search.js`."""

    def __init__(self, blog: BlogContents, write: Callable[[str, str], None]) -> None:
        self.paths: list[str] = []
        self._blog, self._write = blog, write
        self._rows: list[str] = []
        self._chars = 0

    def add(self, entry: ContentsEntry, post: Post) -> None:
        comments = (f"{each.author or ''} {each.text}" for each in post.comments or ())
        text = " ".join([post.text, *post.authors, *comments])
        row = {
            "path": entry.path,
            "title": entry.title,
            "day": entry.day,
            "language": entry.language,
            "tags": " ".join(post.tags),
            "text": " ".join(text.split()),
        }
        self._rows.append(as_json(row))
        self._chars += len(self._rows[-1])
        if self._chars >= PIECE_CHARS:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            rows = ",\n".join(self._rows)
            script = f"addPosts({as_json(self._blog.title)}, [\n{rows}\n]);\n"
            self.paths.append(f"{self._blog.folder}/search/{len(self.paths) + 1}.js")
            # With no tag in it, nothing can take the file for a page.
            self._write(self.paths[-1], script.replace("<", "\\u003c"))
            self._rows, self._chars = [], 0
