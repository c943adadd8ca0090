"""Find the wall that stands in place of the rest of a post, and cut the page off at it.

A platform's mark is believed. Any other box must end the text, and show by its name or its words
that it is a wall and no mere invitation to subscribe.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

from selectolax.lexbor import LexborNode, SelectolaxError

from blogquality.extract.article.elements import ancestors, key_of, label_of, names_of
from blogquality.extract.article.layout import Layout
from blogquality.extract.article.wall_wording import ABOUT_COMMENTS, ACTION, WITHHOLDS
from blogquality.extract.html.marks import Marks, either
from blogquality.extract.html.outline import BLOCKS
from blogquality.extract.html.page import Page
from blogquality.extract.html.vocabulary import CONTENT_SELECTOR, name_pattern
from blogquality.extract.html.zones import Block, Zone
from blogquality.utils.caching import cached_property

_NAMED = ", ".join(
    f"[{attribute}*={word} i]"
    for word in "wall gate locked restrict member subscriber premium barrier blur".split()
    for attribute in ("class", "id")
)
_WALL = (
    r"(?:pay|reg|registration|login|members?)[-_]?wall|(?:content|post|article)[-_]*(?:gate|barrier)"
    r"|(?:members?|subscribers?)[-_]*only|(?:restricted|locked|gated)[-_]*(?:content|post|message)"
    r"|(?:content|post|access)[-_]*(?:restricted|locked|gated)"
)
_WALL_NAME = name_pattern(_WALL)
_HINT_OF_WALL = name_pattern(_WALL, "gated?|locked|restricted|barrier")
_BEHIND_WALL = name_pattern(_WALL, r"paywalled|blur(?:red)?|(?:premium|paid)[-_]*content")
_POP_UP = name_pattern("modal|popup|dialog")
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden|blur\(", re.I)
_HIDING_CLASS = re.compile(r"(?<!\S)(?:hidden|hide|is-hidden|d-none)(?!\S)")
_SHOWING_CLASS = re.compile(r"(?::|d-\w\w-)(?:block|flex|grid)")
"""Shows the element on wider screens."""
_MAY_BE_HIDDEN = "[hidden], [style], .hidden, .hide, .is-hidden, .d-none"
_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?(?:https?://schema\.org/)?(true|false)', re.I)
_GATED_PART = re.compile(r'"cssSelector"\s*:\s*"([^"\\]{1,200})"')
_MAX_CANDIDATES, _MAX_WALL_CHARS, _MAX_NOTICE_CHARS = 100, 1_200, 300
_MAX_NOTICES, _MIN_WALL_CHARS = 5, 10
_MAX_CHARS_AFTER = 300
"""Of open text after a wall's first words: its offer, and its link to sign in."""
_NEAR = 6
"""How many blocks may part a wall from the text, or its words from its link."""


def preview_of(layout: Layout) -> Page | None:
    """The page without its wall and without what lies behind that; None if it has no wall."""
    finder = _WallFinder(layout)
    walls = chain(
        finder.marked_walls(), finder.named_walls(), finder.worded_walls(), finder.hidden_parts()
    )
    if (wall := next(walls, None)) is None:
        return None
    return _cut_off(layout, wall, finder.behind(wall), finder.body_at(wall))


class _WallFinder:
    """The ways in which a page may show that it keeps a part of its post back."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._page = layout, layout.page
        scripts = self._page.css('script[type="application/ld+json" i]')[:_MAX_CANDIDATES]
        data = " ".join(script.text() for script in scripts)
        said = {value.lower() for value in _FREE.findall(data)}
        self._is_paid, self._is_free = "false" in said, said == {"true"}
        self._parts = self._selected(_GATED_PART.findall(data)[:5]) if self._is_paid else []
        self._text = _text_span(layout)
        self._named = [k for k in self._page.css(_NAMED) if k.tag in BLOCKS and k.tag != "body"]

    def _selected(self, selectors: list[str]) -> list[LexborNode]:
        try:
            return self._page.css(", ".join(selectors)) if selectors else []
        except SelectolaxError:
            return []

    def marked_walls(self) -> Iterator[LexborNode]:
        marked = self._page.css(self._layout.marks.teaser) if self._layout.marks.teaser else []
        return filter(self._is_shown_with_post, marked[:_MAX_CANDIDATES])

    def named_walls(self) -> Iterator[LexborNode]:
        """Boxes that call themselves a wall. Less is asked of them if the post is declared paid."""
        names = _HINT_OF_WALL if self._is_paid else _WALL_NAME
        named = [] if self._is_free else [k for k in self._named if names.search(names_of(k))]
        for node in named[:_MAX_CANDIDATES]:
            span = self._layout.span_of(node)
            if not _MIN_WALL_CHARS <= self._layout.chars_in(node) <= _MAX_WALL_CHARS:
                continue
            if not names.search(_own_names(node)) or ABOUT_COMMENTS.search(label_of(node)):
                continue
            if any(_POP_UP.search(names_of(each)) for each in (node, *ancestors(node, 1))):
                continue
            is_offer = _has_action(node) or (self._is_paid and self._is_box_of_links(node))
            if is_offer and self._ends_text(span) and self._is_shown_with_post(node):
                yield node

    def _is_box_of_links(self, node: LexborNode) -> bool:
        return bool(node.css_first("a[href]")) and self._layout.chars_in(node) <= _MAX_NOTICE_CHARS

    def worded_walls(self) -> Iterator[LexborNode]:
        """Notices such as "The rest of this post is for members", with a way to get in."""
        layout, blocks = self._layout, self._page.blocks
        near = range(self._text.start, min(self._text.stop + _NEAR, len(blocks)))
        notices = (index for index in near if _is_notice(blocks[index]))
        for index in () if self._is_free else islice(notices, _MAX_NOTICES):
            if not (node := self._box_at(index)):
                continue
            span = range(index, max(index + 1, layout.span_of(node).stop))
            is_quoted = any(k.tag == "blockquote" for k in (node, *ancestors(node, 3)))
            has_way_in = self._is_paid or any(map(_has_action, _with_next(node)))
            if has_way_in and not is_quoted and self._ends_text(span):
                yield from filter(self._is_shown_with_post, [node])

    def _box_at(self, index: int) -> LexborNode | None:
        """The outermost small element with this block and, at most, a heading before it."""
        layout, blocks = self._layout, self._page.blocks
        for node in self._page.css("aside, section, div, form, p, h2, h3, h4, h5, h6"):
            span = layout.span_of(node)
            if index in span and layout.chars_in(node) <= _MAX_WALL_CHARS:
                is_first = span.start == index or (
                    span.start == index - 1 and blocks[span.start].tag in ("h2", "h3", "h4")
                )
                if is_first and not node.css_first("h1"):
                    return node
        return None

    def hidden_parts(self) -> Iterator[LexborNode]:
        """What the page declares as paid, and leaves empty or hides. A script draws the wall."""
        for node in self._parts[:_MAX_CANDIDATES]:
            is_empty = len(self._parts) == 1 and not (node.text().strip() or node.css_first("img"))
            if (is_empty or _is_hidden(node)) and not _POP_UP.search(names_of(node)):
                yield node

    def behind(self, wall: LexborNode) -> list[LexborNode]:
        """The elements whose text a visitor is not meant to read, wherever they stand."""
        around = {node.mem_id for node in (wall, *ancestors(wall, 2_000))}
        return [node for node in self._withheld if node.mem_id not in around]

    def body_at(self, wall: LexborNode) -> LexborNode | None:
        """The element with the post's text before the wall. One that a theme marks may be empty."""
        layout, start = self._layout, self._layout.span_of(wall).start
        marked = self._page.css(either(CONTENT_SELECTOR, layout.marks.post_body))[:_MAX_CANDIDATES]
        if not marked and layout.span.start < start and layout.body.tag in ("div", "section"):
            marked = [layout.body]
        before = [k for k in marked if self._text.start <= layout.span_of(k).start <= start]
        gone = {node.mem_id for node in (wall, *self.behind(wall))}
        kept = [k for k in before if gone.isdisjoint(n.mem_id for n in (k, *ancestors(k)))]
        return max(reversed(kept), key=layout.chars_in, default=None)

    @cached_property
    def _withheld(self) -> list[LexborNode]:
        """What is hidden, or declared or named as being for members."""
        hidden = filter(_is_hidden, self._page.css(_MAY_BE_HIDDEN))
        named = (node for node in self._named if _BEHIND_WALL.search(names_of(node)))
        return [*self._parts, *hidden, *named]

    def _ends_text(self, span: range) -> bool:
        """Whether these blocks come after all of the post that is open."""
        layout = self._layout
        if not self._text.start <= span.start <= self._text.stop + _NEAR:
            return False
        stop = max(span.stop, self._text.stop)
        chars, reached = layout.prose_between(span.stop, stop), span.stop
        for part in self._withheld_spans:
            if reached <= part.start < stop:
                chars -= layout.prose_between(part.start, reached := min(part.stop, stop))
        return chars <= _MAX_CHARS_AFTER

    @cached_property
    def _withheld_spans(self) -> list[range]:
        spans = (self._layout.span_of(node) for node in self._withheld if node.tag in BLOCKS)
        return sorted(spans, key=lambda span: (span.start, -span.stop))

    def _is_shown_with_post(self, node: LexborNode) -> bool:
        """False in a sidebar, in another post's card, or while it waits unseen for a meter."""
        layout = self._layout
        around = (node, *(each for each in ancestors(node) if not layout.holds_post(each)))
        if any(_is_hidden(each) or each.tag == "dialog" for each in around):
            return False
        article = next((each for each in ancestors(node) if each.tag == "article"), None)
        if article and layout.span_of(article) == self._text and article.css_first("h1"):
            return True
        return node.parent is not None and layout.is_own(node.parent)


def _text_span(layout: Layout) -> range:
    """The blocks from the title to the text's end.

    If the post has no open text, another post's card may have been taken for it. The title's
    <article> then says where the post is.
    """
    titled = layout.page.css("article h1")
    title = titled[0] if len(titled) == 1 else layout.heading
    if title is None:
        return layout.span
    article = next((node for node in ancestors(title) if node.tag == "article"), None)
    if article and layout.span.start >= layout.span_of(article).stop:
        return layout.span_of(article)
    return range(min(layout.span_of(title).start, layout.span.start), layout.span.stop)


def _own_names(node: LexborNode) -> str:
    """Without an id that only repeats the heading of a section."""
    own_id = key_of(node.attributes.get("id") or "")
    return names_of(node, with_id=not key_of(label_of(node)).startswith(own_id))


def _is_notice(block: Block) -> bool:
    if len(block.text) > _MAX_NOTICE_CHARS or block.zone in (Zone.CODE, Zone.COMMENTS):
        return False
    return bool(WITHHOLDS.search(block.text)) and not ABOUT_COMMENTS.search(block.text)


def _is_hidden(node: LexborNode) -> bool:
    given = node.attributes
    classes = given.get("class") or ""
    if _HIDING_CLASS.search(classes) and not _SHOWING_CLASS.search(classes):
        return True
    return "hidden" in given or bool(_HIDING_STYLE.search(given.get("style") or ""))


def _has_action(node: LexborNode) -> bool:
    """Whether it has a link, a button or a form with which to sign in or to pay."""
    if node.css_first("input[type=password i], input[type=email i], button"):
        return True
    links = node.css("a")[:20]
    return any(ACTION.search(f"{label_of(k)} {k.attributes.get('href') or ''}") for k in links)


def _with_next(node: LexborNode) -> Iterator[LexborNode]:
    """An element, and the few that follow it."""
    each: LexborNode | None = node
    for _ in range(_NEAR):
        if each is None:
            return
        if each.is_element_node:
            yield each
        each = each.next


def _cut_off(
    layout: Layout, wall: LexborNode, behind: list[LexborNode], body: LexborNode | None
) -> Page:
    """A copy of the page that ends before the wall. The page's own tree is still in use."""
    page = layout.page
    tree, root = page.new_tree(), page.css("html")[0]
    assert tree.root is not None
    copies = dict(zip((k.mem_id for k in root.traverse()), tree.root.traverse(), strict=True))
    if body:  # a mark of the user's is believed, even on an empty element
        copies[body.mem_id].attrs["data-preview"] = "yes"
    elif layout.heading:  # which would pass for the text if there is no other
        behind = [*behind, layout.heading]
    first = copies[wall.mem_id]
    unwanted = [first, *(copies[node.mem_id] for node in behind)]
    for node in (first, *ancestors(first, 2_000)):
        following = node.next
        while following is not None:
            unwanted.append(following)
            following = following.next
    for node in {each.mem_id: each for each in unwanted}.values():
        node.decompose(recursive=False)
    content = (tree.html or "").encode(errors="replace")
    marks = Marks.union((page.extra_marks, Marks(post_body="[data-preview]")))
    return Page(page.url, content, "text/html; charset=utf-8", extra_marks=marks)
