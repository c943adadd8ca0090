"""What the page of all blogs shows of one. It is stored, so that a later export lists it too."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

CARD = "blog.json"
FORMAT = 1


class BlogCard(NamedTuple):
    """The content of `blog.json` in a blog's folder."""

    folder: str
    title: str
    url: str
    language: str | None
    posts: int
    years: list[str]
    search_data: list[str]
    """The paths of its pieces, within the site."""

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "blog": self._asdict()}) + "\n"


def cards_in(site: Path) -> list[BlogCard]:
    """By title. A damaged card is left out, and so is one in a folder that the user has copied."""
    cards = []
    for file in site.glob(f"*/{CARD}"):
        with suppress(ValueError, TypeError, KeyError):
            card = BlogCard(**json.loads(file.read_bytes())["blog"])
            if (file.parent / "index.html").is_file() and file.parent.name == card.folder:
                cards.append(card)
    return sorted(cards, key=lambda card: (card.title.casefold(), card.url))
