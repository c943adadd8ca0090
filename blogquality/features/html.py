"""Columns on the home page as a file, and on its elements."""

import re

from blogquality.blog.blog import Blog
from blogquality.features.column import Column, Group, count, count_matching, count_tags, flag

_COUNTED = (
    "h1 h2 h3 h4 p div span br hr b i strong em font blockquote pre code table form input "
    "button label meta link script noscript style iframe frameset layer article section nav "
    "header footer aside time"
).split()
_IN_THESIS = "meta table h1 h2 p b script layer style hr font frameset form".split()
_LAYOUT = "b i u s em strong big small font center tt strike sub sup mark br".split()
_OBSOLETE = "font center tt strike big marquee blink frame frameset layer applet acronym".split()
_SEMANTIC = "article section nav header footer aside main figure time".split()
_DOCTYPE = re.compile(r"<!doctype\s+html\s*>", re.I)


def _element_count(name: str) -> Column:
    alias = f"nrTag{name.capitalize()}" if name in _IN_THESIS else None
    return count(f"html_{name}_count", f"`<{name}>` elements.", count_tags(name), alias)


def _chars(name: str, meaning: str, selector: str) -> Column:
    return Column(
        name, int, "characters", meaning, lambda b: sum(len(n.text()) for n in b.home.css(selector))
    )


def _has(name: str, meaning: str, selector: str) -> Column:
    return flag(name, meaning, lambda blog: blog.home.has(selector))


def meta_keywords(blog: Blog) -> list[str]:
    """The entries of the home page's `<meta name=keywords>`, split at any script's comma."""
    keywords = re.split("[,，،]", blog.home.meta("keywords") or "")[:1_000]
    return [keyword.strip() for keyword in keywords if keyword.strip()]


HTML = Group(
    "HTML",
    "Measured on the home page, in the tree that a browser builds with scripts off.",
    (
        Column(
            "html_bytes",
            int,
            "bytes",
            "Size of the home page, uncompressed.",
            lambda b: b.home.size,
            "fileSize",
        ),
        Column(
            "html_charset",
            str,
            "",
            "The charset with which the home page was decoded.",
            lambda b: b.home.charset,
        ),
        flag(
            "html_has_charset_conflict",
            "The charset that the HTTP header or the page declares did not fit the bytes, or "
            "the two declarations disagree.",
            lambda b: b.home.charset_conflict,
        ),
        count(
            "html_element_count",
            "HTML elements.",
            lambda b: b.home.tag_counts.total(),
            "nrDOMElems",
        ),
        count(
            "html_distinct_element_count",
            "Distinct element names in use.",
            lambda b: len(b.home.tag_counts),
        ),
        Column(
            "html_depth_levels",
            int,
            "levels",
            "Deepest nesting of visible elements.",
            lambda b: b.home.outline.depth,
        ),
        Column(
            "html_title_chars",
            int,
            "characters",
            "Length of the title; 0 without one.",
            lambda b: len(b.home.title or ""),
            "lengthTitle",
        ),
        *map(_element_count, _COUNTED),
        count(
            "html_heading_count",
            "Headings of all levels.",
            count_tags(*(f"h{n}" for n in "123456")),
        ),
        count(
            "html_text_layout_count",
            f"Elements that lay out text: {', '.join(_LAYOUT)}.",
            count_tags(*_LAYOUT),
            "nrTextLayoutTags",
        ),
        count(
            "html_emphasis_count",
            "Bold and italic elements: b, i, em, strong.",
            count_tags("b", "i", "em", "strong"),
            "nrTagCursBold",
        ),
        count(
            "html_obsolete_count",
            f"Obsolete elements: {', '.join(_OBSOLETE)}.",
            count_tags(*_OBSOLETE),
        ),
        count(
            "html_semantic_count",
            f"HTML5's semantic elements: {', '.join(_SEMANTIC)}.",
            count_tags(*_SEMANTIC),
        ),
        count(
            "html_media_count",
            "Video, audio, object and embed elements.",
            count_tags("video", "audio", "object", "embed"),
        ),
        count(
            "html_external_script_count",
            "Scripts loaded from a URL.",
            count_matching("script[src]"),
        ),
        count(
            "html_stylesheet_count",
            "Linked style sheets.",
            count_matching("link[rel~=stylesheet i]"),
        ),
        count(
            "html_styled_element_count",
            "Elements with a `style` attribute.",
            count_matching("[style]"),
        ),
        count(
            "html_aria_count",
            "Elements with a `role` or an `aria-label`.",
            count_matching("[role], [aria-label]"),
        ),
        count(
            "html_open_graph_count",
            "Open Graph properties.",
            count_matching("meta[property^='og:']"),
        ),
        _chars(
            "html_inline_script_chars", "Length of the text inside `<script>` elements.", "script"
        ),
        _chars("html_inline_style_chars", "Length of the text inside `<style>` elements.", "style"),
        Column(
            "html_description_chars",
            int,
            "characters",
            "Length of the meta description; 0 without one.",
            lambda b: len(b.home.meta("description") or ""),
        ),
        count(
            "html_keyword_count",
            "Keywords in `<meta name=keywords>`.",
            lambda b: len(meta_keywords(b)),
        ),
        flag(
            "html_has_html5_doctype",
            "Starts with `<!DOCTYPE html>`.",
            lambda b: bool(_DOCTYPE.search(b.home.html, 0, 2000)),
        ),
        _has("html_has_viewport", "Declares a viewport, for phones.", "meta[name=viewport i]"),
        _has("html_has_canonical", "Names its canonical URL.", "link[rel~=canonical i]"),
        _has("html_has_icon", "Names a favicon.", "link[rel~=icon i]"),
        flag(
            "html_has_author",
            "Names its author in a meta element.",
            lambda b: bool(b.home.meta("author")),
        ),
        _has(
            "html_has_structured_data",
            "Has JSON-LD, microdata or an h-entry.",
            "script[type='application/ld+json'], [itemscope], .h-entry",
        ),
        _has(
            "html_has_search",
            "Has a search field.",
            "input:is([type=search], [name=q], [name=s], [id*=search i], [class*=search i])",
        ),
    ),
)
