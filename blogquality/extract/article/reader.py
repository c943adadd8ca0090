"""The one post on a page, with each of its parts read when first needed."""

import re
from collections import Counter
from datetime import datetime
from itertools import accumulate
from unicodedata import normalize

from selectolax.lexbor import LexborHTMLParser, LexborNode

from blogquality.extract.article.author import find_authors
from blogquality.extract.article.conversion import convert
from blogquality.extract.article.document import MarkdownDocument
from blogquality.extract.article.elements import ancestors, key_of
from blogquality.extract.article.furniture import is_feed_footer, is_furniture
from blogquality.extract.article.layout import Layout
from blogquality.extract.article.linked_data import LinkedData
from blogquality.extract.article.published import Published, find_date
from blogquality.extract.article.stock_lines import stock_blocks
from blogquality.extract.article.tags import find_tags
from blogquality.extract.article.title import find_title, site_names
from blogquality.extract.article.untitled import is_first_words, is_made_up, is_placeholder_title
from blogquality.extract.article.walls import preview_of
from blogquality.extract.dates import parse_local_date
from blogquality.extract.html.marks import Marks, class_set
from blogquality.extract.html.outline import BLOCKS
from blogquality.extract.html.page import Page
from blogquality.extract.html.zones import Block, Zone
from blogquality.utils.caching import cached_property

_PASSWORD_FIELD = "input[type=password i]"
_MAX_PROMPT_CHARS = 200
_SCRIPT_SIGNS = re.compile(r"[][()^_“”•−-]")
"""What a post's text may have around exponents, notes and quotations, and its page has not."""
_COMMENTS = re.compile(r"(?:\d+ )?(?:comments?|kommentare?|комментарии|评论)\W{0,3}", re.I)
_SHORT_LINE_CHARS = 30


class Article:
    """A post's page. It holds elements of the page's tree, so it is made, read and dropped."""

    def __init__(self, page: Page, marks: Marks) -> None:
        self._layout, self._data = Layout(page, marks), LinkedData(page)
        self._emoji_classes = class_set(marks.emoji_classes)
        self._sites = site_names(page, self._data)
        self._title, heading = find_title(self._layout, self._data, self._sites)
        self._is_claimed = key_of(self._title or "") in key_of(page.title or "")
        if heading is not None:
            self._layout.set_heading(heading)
        self.is_protected = _asks_for_password(self._layout, marks.password_form)

    @property
    def stated_title(self) -> str | None:
        """Less the site's name. Unlike `title`, it may be one that the engine has made up."""
        return self._title

    def title(self, published_at: datetime | None) -> str | None:
        """None for an untitled post, whatever its engine has put in the page's `<title>`."""
        title, layout, text = self._title, self._layout, self.body.text
        if not title or is_placeholder_title(title):
            return None
        if layout.heading is not None and (self._is_claimed or not parse_local_date(title)):
            return title
        if is_made_up(title, layout.page.url, published_at, lambda: text):
            return None
        if not is_first_words(title, text):
            return title
        is_shown = any(key_of(block.text) == key_of(title) for _, block in layout.lines_near(10))
        return title if is_shown and key_of(text) != key_of(title) else None

    def published(
        self, language: str | None, url_day: datetime | None, url_month: tuple[int, int] | None
    ) -> Published:
        """The language says whether the day comes first in a date such as 03/04/2024."""
        return find_date(self._layout, self._data, language, url_day, url_month)

    @property
    def authors(self) -> list[str]:
        return find_authors(self._layout, self._data, self._sites)

    @property
    def tags(self) -> list[str]:
        return find_tags(self._layout, self._data)

    @cached_property
    def preview(self) -> "Article | None":
        """The open part of a post whose rest is behind a wall; None if there is no wall."""
        page = None if self.is_protected else preview_of(self._layout)
        return Article(page, self._layout.marks) if page else None

    @cached_property
    def body(self) -> MarkdownDocument:
        layout = self._layout
        if self.is_protected:
            return MarkdownDocument()
        stock = stock_blocks(layout)
        stock_texts = {layout.page.blocks[index].text for index in stock}
        marked = {node.mem_id for node in layout.page.css(layout.marks.furniture)}

        def is_left_out(node: LexborNode, tag: str) -> bool:
            if node.mem_id in marked:
                return True
            if stock and tag == "a" and _is_child(node, layout.body):  # a block of its own
                return node.text().strip() in stock_texts or is_furniture(node, tag, layout)
            span = layout.span_of(node) if stock and tag in BLOCKS else None
            return bool(span and stock.issuperset(span)) or is_furniture(node, tag, layout)

        found = convert(layout.body, layout.page.base, is_left_out, self._emoji_classes)
        if found.ends_with_heading and (
            not layout.is_marked or _COMMENTS.fullmatch(found.text.rpartition("\n")[2])
        ):
            found.drop_last_heading()
        if not found.is_empty or not layout.prose_in(layout.body):
            return found
        return convert(layout.body, layout.page.base, lambda *_: False, self._emoji_classes)


def _asks_for_password(layout: Layout, prompt: str) -> bool:
    """By a known prompt, or by a lone password field in a post with next to no text."""
    if any(map(layout.is_own, layout.page.css(prompt)[:10])):
        return True
    if layout.prose_in(layout.body) > _MAX_PROMPT_CHARS:
        return False
    return any(map(_is_lone_field, filter(layout.is_own, layout.page.css(_PASSWORD_FIELD)[:10])))


def _is_lone_field(field: LexborNode) -> bool:
    """A form to log in also asks for a name."""
    around = list(ancestors(field, 10))
    form = next((node for node in around if node.tag == "form"), around[min(2, len(around) - 1)])
    return not form.css_first("input[type=text i], input[type=email i], input:not([type])")


def prose_blocks(page: Page, article: Article) -> list[Block] | None:
    """Those of a page's blocks that are its post's prose; None for a password prompt."""
    if article.is_protected:
        return None
    lines = re.split(r"[\n\t]", article.body.prose)
    starts = Counter(_start_of(line) for line in lines)
    if any(block.breaks for block in page.blocks):  # a block may start with several short lines
        short = (n for n, line in enumerate(lines) if len(line) < _SHORT_LINE_CHARS)
        for n in short:
            starts.update(
                set(map(_start_of, accumulate(lines[n : n + 10]))) - {_start_of(lines[n])}
            )
    candidates = [
        b for b in page.blocks if b.zone not in (Zone.CODE, Zone.NOTICE) and b.prose_chars
    ]
    in_main = {id(block) for block in page.main_blocks}
    own = set()
    for block in sorted(candidates, key=lambda block: id(block) not in in_main):
        if starts[start := _start_of(block.text)] > 0:
            starts[start] -= 1
            own.add(id(block))
    return [block for block in candidates if id(block) in own]


def _start_of(text: str) -> str:
    """A block is known by how it starts, since a post's text has other line breaks."""
    start = "".join(text[:100].split())[:40]
    return _SCRIPT_SIGNS.sub("", normalize("NFKC", start))[:20]


def entry_body(tree: LexborHTMLParser | None, url: str, marks: Marks) -> MarkdownDocument | None:
    """The content of a feed's entry; None if a password prompt stands in for it."""
    if tree is None or (body := tree.body) is None:
        return MarkdownDocument()
    if body.css_first(marks.password_form):
        return None
    return convert(body, url, is_feed_footer, class_set(marks.emoji_classes))


def _is_child(node: LexborNode, parent: LexborNode) -> bool:
    return node.parent is not None and node.parent.mem_id == parent.mem_id
