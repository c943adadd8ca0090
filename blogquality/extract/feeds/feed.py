"""A feed and its entries, whatever their format."""

import re
from dataclasses import dataclass
from datetime import datetime

from selectolax.lexbor import LexborHTMLParser

from blogquality.errors import Refusal
from blogquality.extract.html.limits import DEFAULT_LIMITS
from blogquality.extract.html.outline import Anchor, Outline, outline
from blogquality.extract.html.page import parse_html
from blogquality.extract.html.zones import Block, Zone
from blogquality.extract.text.names import MAX_AUTHORS, distinct, split_names
from blogquality.extract.text.words import squeeze, words
from blogquality.utils.caching import cached_property

MAX_ENTRY_CHARS = 1_000_000
_COMMENT_LINK = re.compile(r"#(?:div-)?comment-?\d|[?&]\w*[cC]omment=\d|#c\d+$|#isso-\d")


@dataclass
class Entry:
    """One item of a feed: a post or a comment."""

    title: str = ""
    link: str = ""
    """As the feed gives it, made absolute. It may name a host that the blog has left."""
    date: datetime | None = None
    """When it was published, or else updated, with its own offset. It may be absurd."""
    author: str = ""
    categories: tuple[str, ...] = ()
    html: str = ""
    """The content, or else the summary."""
    comment_count: int | None = None
    has_enclosure: bool = False
    is_reply: bool = False
    id: str = ""
    """Its guid. Feeds repeat them and change them, so it does not identify the entry alone."""
    updated: datetime | None = None
    related_link: str = ""
    """Atom's `rel="related"`, where a link blog whose `link` leads elsewhere names its own post."""
    co_authors: tuple[str, ...] = ()
    """Those that the feed names after `author`."""
    has_content: bool = False
    """Whether `html` is from the element for the content, not from a summary or a description."""
    licence: str | None = None
    """What its own fields state, as `extract/rights/licences.py` names it."""

    @property
    def authors(self) -> list[str]:
        """All of them, also where one field has "Ada Marsh and Ben Stone"."""
        given = (self.author, *self.co_authors[:MAX_AUTHORS])
        return distinct(name for each in given for name in split_names(each[:1_000]))

    def tree(self) -> LexborHTMLParser | None:
        """Of its content; None if that is beyond the parser's limits. It is too large to keep."""
        try:
            return parse_html(self.html[:MAX_ENTRY_CHARS], DEFAULT_LIMITS)
        except Refusal:
            return None

    @cached_property
    def outline(self) -> Outline:
        if "<" not in self.html and "&" not in self.html:  # a plain summary needs no parser
            text = squeeze(self.html[:MAX_ENTRY_CHARS])
            return Outline([Block(text, "body", 0, Zone.BODY)] if text else [])
        return _outline_of(self.tree())

    @cached_property
    def text(self) -> str:
        """The prose of the entry, a line for each block, less code listings."""
        return "\n".join(b.text for b in self.outline.blocks if b.zone is not Zone.CODE)

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)


def anchors_in(tree: LexborHTMLParser | None) -> list[Anchor]:
    """Those of an entry's outline, from its tree."""
    return _outline_of(tree).anchors if tree and tree.css_first("a[href]") else []


def _outline_of(tree: LexborHTMLParser | None) -> Outline:
    try:
        return outline(tree.root, DEFAULT_LIMITS) if tree and tree.root else Outline()
    except Refusal:
        return Outline()


@dataclass
class Feed:
    """A parsed RSS, Atom or JSON feed, in one shape for all three formats."""

    url: str
    format: str
    """`rss09`, `rss10`, `rss20`, `atom` or `json`."""
    size: int
    is_malformed: bool
    entries: list[Entry]
    title: str = ""
    description: str = ""
    home_url: str | None = None
    generator: str = ""
    next_url: str | None = None
    """The page with older entries, if the feed names one (RFC 5005, JSON Feed)."""
    total: int | None = None
    """How many entries all its pages have, if it says so (OpenSearch's `totalResults`)."""
    is_cut: bool = False
    """Whether the document ends before its closing tag or brace."""
    licence: str | None = None
    """The one that it states for all its entries."""
    author: str = ""
    """The editor or creator of an RSS channel. In other formats the entries inherit the feed's."""

    @property
    def holds_comments(self) -> bool:
        """Whether the entries are comments, judged by their links and not by any language."""
        replies = sum(e.is_reply or bool(_COMMENT_LINK.search(e.link)) for e in self.entries)
        return 2 * replies > len(self.entries)
