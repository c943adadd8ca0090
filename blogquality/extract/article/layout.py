"""Find the element that holds a page's post, starting from the page's main text."""

from itertools import accumulate

from selectolax.lexbor import LexborNode

from blogquality.extract.article.elements import ancestors, names_of
from blogquality.extract.html import vocabulary
from blogquality.extract.html.landmarks import classify
from blogquality.extract.html.marks import Marks, either
from blogquality.extract.html.outline import BLOCKS
from blogquality.extract.html.page import Page
from blogquality.extract.html.vocabulary import name_pattern
from blogquality.extract.html.zones import Block, Zone

_WRAPPERS = "body, main, article, section, div, td, center, form"
_ELSEWHERE = name_pattern(vocabulary.COMMENTS, vocabulary.OTHER_POSTS, vocabulary.LINKS_ELSEWHERE)
_AROUND = name_pattern(vocabulary.SIDEBAR, vocabulary.SITE_FRAME)
_MOST = 0.8
"""The share of the main text for which a wrapper is taken to be all of the post."""
_MAX_CANDIDATES = 200


class Layout:
    """Where a page's post lies, and what else on the page belongs to it."""

    def __init__(self, page: Page, marks: Marks) -> None:
        self.page, self.marks = page, marks
        self._marked = either(vocabulary.CONTENT_SELECTOR, marks.post_body)
        self._spans = page.spans()
        self._chars_before = [0, *accumulate(len(block.text) for block in page.blocks)]
        self._links_before = [0, *accumulate(block.link_chars for block in page.blocks)]
        self._prose_before = [0, *accumulate(_weights(page))]
        self.body, self.is_marked = self._find_body()
        """The element with the post's text, and whether the theme marks it as that."""
        self.span = self.span_of(self.body)
        self.heading: LexborNode | None = None
        """The element with the post's title, once that is known."""
        self._lineage = {node.mem_id for node in (self.body, *ancestors(self.body, 2_000))}

    def set_heading(self, heading: LexborNode) -> None:
        self.heading = heading
        self._lineage.update(node.mem_id for node in ancestors(heading))

    def span_of(self, node: LexborNode) -> range:
        """The indexes of the page's blocks in an element, or in the block element around it."""
        if node.mem_id in self._spans:
            return self._spans[node.mem_id]
        around = (self._spans.get(each.mem_id) for each in ancestors(node))
        return next((span for span in around if span is not None), range(0))

    def chars_in(self, node: LexborNode) -> int:
        """The length of a block element's text; 0 for any other element."""
        span = self._spans.get(node.mem_id, range(0))
        return self._chars_before[span.stop] - self._chars_before[span.start]

    def prose_in(self, node: LexborNode) -> int:
        """How much of the page's main text a block element holds."""
        span = self._spans.get(node.mem_id, range(0))
        return self._prose_before[span.stop] - self._prose_before[span.start]

    def prose_between(self, start: int, stop: int) -> int:
        return self._prose_before[stop] - self._prose_before[start]

    def holds_post(self, node: LexborNode) -> bool:
        """Whether an element lies around the post's text or its title."""
        return node.mem_id in self._lineage

    def lines_near(self, most: int) -> list[tuple[int, Block]]:
        """The blocks at most this far from the post, each after its index, the nearest first."""
        title = self.span_of(self.heading) if self.heading else range(0)
        marks = (title.start if self.heading else self.span.start, self.span.start, self.span.stop)
        around = {n for mark in marks for n in range(mark - most, mark + most + 1)}
        blocks = self.page.blocks
        near = [n for n in sorted(around) if 0 <= n < len(blocks) and n not in title]
        return [(n, blocks[n]) for n in sorted(near, key=self.distance) if self.distance(n) <= most]

    def is_own_line(self, index: int) -> bool:
        """As `is_own`, for a block."""
        holder = self._holder(index)
        return holder is None or self.is_own(holder, or_beside=self.distance(index) <= 4)

    def _holder(self, index: int) -> LexborNode | None:
        """The innermost element around a block, if it starts with that or is an `<article>`."""
        holder, pending = None, self.page.css("body")
        while pending:
            node = pending.pop()
            span = self._spans.get(node.mem_id) if node.tag in BLOCKS else None
            if span is None:
                pending += node.iter()
            elif index in span:
                is_holder = span.start == index or node.tag == "article"
                holder, pending = node if is_holder else None, list(node.iter())
        return holder

    def distance(self, index: int) -> int:
        """How many blocks part a block from the post's title, or from either end of its text."""
        start = self.span_of(self.heading).start if self.heading else self.span.start
        from_title = index - start if index >= start else 2 * (start - index)
        return min(from_title, abs(index - self.span.start) + 3, abs(index - self.span.stop) + 6)

    def is_own(self, node: LexborNode, *, or_beside: bool = False) -> bool:
        """False within a comment, another post's teaser, a menu or, unless allowed, a sidebar."""
        for each in (node, *ancestors(node)):
            if each.mem_id in self._lineage:
                return True
            names = names_of(each)
            if each.tag == "article" or (_ELSEWHERE.search(names) and "meta" not in names):
                return False
            if not or_beside and (each.tag in ("aside", "nav") or _AROUND.search(names)):
                return False
        return False

    def _find_body(self) -> tuple[LexborNode, bool]:
        # A user's own mark is believed. The shipped ones are weighed, since themes misuse them.
        if (selector := self.page.extra_marks.post_body) and (own := self.page.css(selector)):
            return max(own[:_MAX_CANDIDATES], key=self.chars_in), True
        wrappers = self.page.css(_WRAPPERS) or self.page.css("html")
        total = self._prose_before[-1]
        body = wrappers[0]
        for node in wrappers:
            if total and self.prose_in(node) >= _MOST * total and not self._cuts_post(node, body):
                body = node
        candidates = self.page.css(self._marked)[:_MAX_CANDIDATES]
        marked = [node for node in candidates if not self._is_aside(node)]
        if marked:
            # Marks nest: the innermost of those that hold it all has no byline.
            most = max(map(self.prose_in, marked))
            best = [node for node in marked if self.prose_in(node) >= 0.95 * most][-1]
            is_alone = all(self._overlap(best, node) for node in marked)
            is_enough = most >= 0.25 * total or total < 1_000 or (most and _has_title(best))
            if most >= 0.6 * total or (is_alone and is_enough):
                return best, True
        body = self._densest(body, wrappers)
        return body, classify(body.tag or "", body.attributes).zone is Zone.CONTENT

    def _densest(self, body: LexborNode, wrappers: list[LexborNode]) -> LexborNode:
        """The part of a wrapper that has its paragraphs, without the teasers and menus around."""
        before, whole = [0, *accumulate(map(_worth, self.page.blocks))], self.span_of(body)

        def worth(node: LexborNode) -> float:
            span = self._spans.get(node.mem_id, range(0))
            is_within = whole.start <= span.start and span.stop <= whole.stop and len(span) > 1
            return before[span.stop] - before[span.start] if is_within else -1e9

        best = max(reversed(wrappers), key=worth)
        is_better = worth(best) > max(200, 1.05 * worth(body))
        return best if is_better and not self._cuts_post(best, body) else body

    def links_in(self, node: LexborNode) -> int:
        """How much of a block element's text is in links."""
        span = self._spans.get(node.mem_id, range(0))
        return self._links_before[span.stop] - self._links_before[span.start]

    def _overlap(self, one: LexborNode, other: LexborNode) -> bool:
        a, b = self.span_of(one), self.span_of(other)
        return not b or (a.start < b.stop and b.start < a.stop)

    def _is_aside(self, node: LexborNode) -> bool:
        span = self.span_of(node)
        zones = {block.zone for block in self.page.blocks[span.start : span.stop][:50]}
        is_outside = bool(zones) and zones.isdisjoint((Zone.CONTENT, Zone.CODE))
        return is_outside and not node.css_first("form")

    def _cuts_post(self, inner: LexborNode, outer: LexborNode) -> bool:
        """Whether paragraphs or like sections stand beside an element, which is then a part."""
        for part in (inner, *ancestors(inner, 10)):
            if part.mem_id == outer.mem_id or part.parent is None:
                return False
            kind = (part.tag, part.attributes.get("class"))
            for other in part.parent.iter():
                is_alike = (other.tag, other.attributes.get("class")) == kind
                is_beside = other.mem_id != part.mem_id and (is_alike or other.tag in ("p", "pre"))
                if is_beside and self.prose_in(other) > 80:
                    return True
        return False


def _has_title(body: LexborNode) -> bool:
    """Whether it lies in an <article> with an <h1>, which then is the post, however short."""
    article = next((node for node in ancestors(body, 4) if node.tag == "article"), None)
    return bool(article and article.css_first("h1"))


def _weights(page: Page) -> list[int]:
    """What each block adds to the main text. Code counts, lest a wrapper be cut off at it."""
    main = {id(block) for block in page.main_blocks}
    return [
        block.prose_chars
        if id(block) in main
        else min(len(block.text), 200) * (block.zone is Zone.CODE)
        for block in page.blocks
    ]


def _worth(block: Block) -> float:
    """Paragraphs speak for an element being the post; links and loose short lines against."""
    own = len(block.text) - block.link_chars
    if block.zone is Zone.CODE or block.tag in ("td", "th"):
        return 0
    if block.zone not in (Zone.BODY, Zone.CONTENT):
        return -min(len(block.text), 50)
    if 2 * block.link_chars > len(block.text):
        return -block.link_chars - 20
    return own if block.tag in ("p", "li", "blockquote") or own > 200 else (own - 120) / 3
