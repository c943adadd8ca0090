"""A dataset's README.md: the configuration that `datasets` reads, and a datasheet for people."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from blogquality import __version__
from blogquality.exports.dataset.shards import ShardedTable
from blogquality.exports.dataset.tables import TABLES
from blogquality.extract.article.inline import fence_for
from blogquality.posts.post import Post
from blogquality.settings import DUPLICATE_MIN_WORDS, DUPLICATE_THRESHOLD
from blogquality.utils.messages import clipped, counted

_LANGUAGE_CODE = re.compile("[a-z]{2,3}")
_MOST_CHARS = 200


@dataclass
class PostCounts:
    """What a datasheet says of the dataset's posts. The key None counts those without a value."""

    languages: Counter[str | None] = field(default_factory=Counter)
    licences: Counter[str | None] = field(default_factory=Counter)
    sources: Counter[str | None] = field(default_factory=Counter)
    reservations: Counter[str] = field(default_factory=Counter)
    days: Counter[date | None] = field(default_factory=Counter)
    unknown_comments: int = 0
    without_text: int = 0

    def add(self, post: Post) -> None:
        self.languages[post.language] += 1
        self.licences[post.licence] += 1
        self.sources[post.text_source] += 1
        self.reservations.update(post.reservations)
        self.days[post.published_on] += 1
        self.unknown_comments += post.comments is None
        self.without_text += not post.text


def datasheet(counts: PostCounts, tables: Mapping[str, ShardedTable], **facts: Any) -> str:
    """`facts` are the other variables of the template."""
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"code": as_code, "counted": counted, "number": "{:,}".format}
    return environment.get_template("README.md").render(
        facts,
        counts=counts,
        tables=tables,
        fields=TABLES,
        days=sorted(filter(None, counts.days)),
        language_codes=sorted(k for k in counts.languages if k and _LANGUAGE_CODE.fullmatch(k)),
        version=__version__,
        duplicate_percent=round(100 * DUPLICATE_THRESHOLD),
        duplicate_words=DUPLICATE_MIN_WORDS,
    )


def as_code(text: str) -> str:
    """Text from the web as a code span for a table's cell, in which nothing is markup or a link."""
    shown = "".join(k if k.isprintable() else " " for k in clipped(text, _MOST_CHARS))
    # Renderers disagree on how to escape the bar that ends a cell, so it is written as in a URL.
    shown = shown.replace("|", "%7C").replace("<", "%3C")
    fence, pad = fence_for(shown, 1), " " * ("`" in shown)
    return f"{fence}{pad}{shown}{pad}{fence}"
