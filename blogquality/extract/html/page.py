"""An HTML page: its text, its links and access to its elements."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from blogquality.extract import urls
from blogquality.extract.charset import decode
from blogquality.extract.html.limits import DEFAULT_LIMITS, MarkupLimits, allowed_copies, bounded
from blogquality.extract.html.marks import NO_MARKS, Marks
from blogquality.extract.html.outline import Anchor, Spans, outline
from blogquality.extract.html.screening import maybe_copied
from blogquality.extract.html.selecting import select_in_parts
from blogquality.extract.html.zones import Block, Zone, main_blocks
from blogquality.extract.text.language import detect_language
from blogquality.extract.text.words import squeeze, words
from blogquality.utils.caching import cached_property

_DEEP, _HUGE_BYTES = 100, 1_000_000


@dataclass(frozen=True, slots=True)
class Link:
    """An `<a href>` that leads to an http(s) URL."""

    url: str
    label: str
    rel: tuple[str, ...]
    is_internal: bool
    anchor: Anchor


def inside(ancestors: Iterable[str], selector: str) -> str:
    """A CSS selector for `selector` under any of the ancestors.

    It is a list because in lexbor `:is(a, b) c` misses every `c` that is not a direct child.
    """
    return ", ".join(f"{ancestor} {selector}" for ancestor in ancestors)


def source_of(attributes: Mapping[str, str | None]) -> str:
    """What an element loads. Lazy loaders keep the real URL in `data-src`."""
    return attributes.get("data-src") or attributes.get("src") or ""


def parse_html(html: str, limits: MarkupLimits) -> LexborHTMLParser:
    """The tree of some HTML. Raises a Refusal if the markup is beyond the limits."""
    return _parse(html, limits)[1]


def _parse(html: str, limits: MarkupLimits) -> tuple[str, LexborHTMLParser]:
    """The markup as it was given to the parser, and its tree."""
    tags = html.count("<")
    if (names := maybe_copied(html, tags, limits)) is not None:
        tree = _tree_of(html)
        most = allowed_copies(tags)
        if len(names) * tags <= most or sum(len(tree.tags(name)) for name in set(names)) <= most:
            return html, tree
        del tree
    html = bounded(html, limits)
    return html, _tree_of(html)


def _tree_of(html: str) -> LexborHTMLParser:
    # With events on, the options of a <select> cost quadratic time.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


class Page:
    """An HTML page, decoded and parsed. What is derived from it is computed when first needed.

    Raises a Refusal if the markup is beyond the limits.
    """

    def __init__(
        self,
        url: str,
        body: bytes,
        content_type: str = "",
        limits: MarkupLimits = DEFAULT_LIMITS,
        extra_marks: Marks = NO_MARKS,
    ) -> None:
        self.url = url
        self.extra_marks = extra_marks
        """Those of the user's own platforms, in the run that fetched the page."""
        self.size = len(body)
        self._limits = limits
        self._resolved: dict[str, str | None] = {}
        self.html, self.charset, self.charset_conflict = decode(body, content_type)
        self._markup, self.__dict__["_tree"] = _parse(self.html, limits)
        assert self._tree.root is not None
        self._spans: Spans | None = {} if self.size <= _HUGE_BYTES else None
        self.outline = outline(self._tree.root, limits, self._spans)
        self._is_unwieldy = self.outline.depth > _DEEP or self.size > _HUGE_BYTES

    @cached_property
    def _tree(self) -> LexborHTMLParser:
        return _tree_of(self._markup)

    def new_tree(self) -> LexborHTMLParser:
        """Parse the page again, for a caller that changes the tree."""
        return _tree_of(self._markup)

    def release_tree(self) -> None:
        """Free the tree while the page waits; it is parsed again when next needed.

        Even a small tree takes 350 KB. A huge page keeps it, since to parse that again would stall
        the event loop.
        """
        if self.size <= _HUGE_BYTES:
            self.__dict__.pop("_tree", None)
            self._spans = None

    def take_tree(self) -> tuple[LexborHTMLParser, Spans]:
        """The tree and its spans, for a caller that changes it and is the last to need it."""
        spans, self._spans = self.spans(), None
        return self.__dict__.pop("_tree"), spans

    def spans(self) -> Spans:
        """Which blocks each element holds. The answer is valid until the tree is freed."""
        if (spans := self._spans) is None:
            assert self._tree.root is not None
            outline(self._tree.root, self._limits, spans := {})
        return spans

    def css(self, selector: str) -> list[LexborNode]:
        """The elements that match a CSS selector, as selectolax nodes, each once."""
        if self._is_unwieldy:
            return select_in_parts(self._tree, selector)
        nodes = self._tree.css(selector)
        return list({node.mem_id: node for node in nodes}.values()) if "," in selector else nodes

    def has(self, selector: str) -> bool:
        if self._is_unwieldy:
            return bool(self.css(selector))
        return self._tree.css_first(selector) is not None

    def attribute(self, selector: str, name: str) -> str | None:
        """An attribute of the first element that matches, unless it is missing or blank."""
        node = self._tree.css_first(selector)
        return squeeze(node.attributes.get(name) or "") or None if node else None

    @cached_property
    def body_classes(self) -> frozenset[str]:
        """By these, engines say what kind of page it is."""
        body = self._tree.body
        return frozenset((body.attributes.get("class") or "").split() if body else ())

    def meta(self, name: str) -> str | None:
        """The content of the first `<meta>` with this lower-case name or property."""
        return self._metas.get(name) or None

    @cached_property
    def metas(self) -> list[tuple[str, str]]:
        """The lower-case name and the content of each `<meta>`, in order."""
        found = []
        for each in (node.attributes for node in self._tree.tags("meta")):
            name = each.get("name") or each.get("property") or each.get("http-equiv") or ""
            found.append((name.strip().lower(), squeeze(each.get("content") or "")))
        return found

    @cached_property
    def _metas(self) -> dict[str, str]:
        return dict(reversed(self.metas))

    def resolve(self, href: str) -> str | None:
        """The http(s) URL that an `href` on this page leads to, if any."""
        if href not in self._resolved:
            self._resolved[href] = urls.resolve(self.base, href)
        return self._resolved[href]

    def urls_at(self, selector: str, attribute: str = "href") -> list[str]:
        """The http(s) URLs that the matching elements lead to."""
        hrefs = (node.attributes.get(attribute) or "" for node in self.css(selector))
        return [url for href in hrefs if (url := self.resolve(href))]

    @cached_property
    def base(self) -> str:
        """The URL against which the page's links are resolved."""
        return urls.resolve(self.url, self.attribute("base[href]", "href") or "") or self.url

    @cached_property
    def title(self) -> str | None:
        node = self._tree.css_first("title:not(svg title)")
        return squeeze(node.text()) or None if node else None

    @cached_property
    def tag_counts(self) -> Counter[str]:
        assert self._tree.root
        nodes = self._tree.root.traverse()
        return Counter([node.tag or "" for node in nodes if node.is_element_node])

    @cached_property
    def links(self) -> list[Link]:
        site = urls.site_of(self.url)
        return [
            Link(url, anchor.label, anchor.rel, urls.site_of(url) == site, anchor)
            for anchor in self.outline.anchors
            if (url := self.resolve(anchor.href))
        ]

    @property
    def blocks(self) -> list[Block]:
        return self.outline.blocks

    def zone_of(self, link: Link) -> Zone:
        index = link.anchor.block
        return self.blocks[index].zone if index < len(self.blocks) else Zone.CHROME

    @cached_property
    def text(self) -> str:
        """All text of the body, a line for each block."""
        return "\n".join(block.text for block in self.blocks)

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def main_blocks(self) -> list[Block]:
        return main_blocks(self.blocks)

    @cached_property
    def main_text(self) -> str:
        """The prose, less menus, sidebars, comments, notices and code listings."""
        return "\n".join(block.text for block in self.main_blocks)

    @cached_property
    def declared_language(self) -> str | None:
        """The language code in `<html lang>`, which themes often get wrong."""
        tag = self.attribute("html", "lang") or self.attribute("html", "xml:lang") or ""
        code = tag.lower().replace("_", "-").partition("-")[0]
        return code if len(code) in (2, 3) and code.isalpha() else None

    @cached_property
    def language(self) -> str | None:
        """The language code that is detected from the page's text."""
        text = self.main_text if len(self.main_text) >= 300 else self.text
        return detect_language(text, self.declared_language)
