"""Columns on tricks aimed at search engines: keyword stuffing, hidden text and doorways."""

import re
import zlib
from collections import Counter

from blogquality.blog.blog import MAX_TEXT_CHARS, Blog, once_per_blog
from blogquality.extract import urls
from blogquality.extract.html.hiding import HiddenElement, hidden_elements
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.extract.text.words import squeeze, words
from blogquality.features.coherence import content_vector
from blogquality.features.column import Column, Group, ratio, share
from blogquality.features.evidence import evidence_column, home_and_posts, opening_tag
from blogquality.features.html import meta_keywords
from blogquality.features.posts import post_prose
from blogquality.sites.interstitials import refresh_target

_MIN_WORDS = 30
_LABEL_WORDS = 4
"""Shorter hidden texts are the labels of icons."""
_SHARING = re.compile(r"share|intent/|submit|/pin/create|[?&](?:url|u|text)=", re.I)
_SAMPLE_WORDS = 5_000
_COMPRESSED_BYTES = 4_000
_SCRIPT_REDIRECT = re.compile(
    r"""location(?:\.href)?\s*(?:=|\.(?:replace|assign)\()\s*["']((?:https?:)?//[^"']+)["']"""
)
_ON_A_CLICK = re.compile(r"click|submit|keydown|onchange|function\s+\w+\s*\(", re.I)


@once_per_blog
def _terms(blog: Blog) -> Counter[str]:
    return content_vector(blog.home.words, blog.home.language)


def _top_word_share(blog: Blog) -> float | None:
    if len(blog.home.words) < _MIN_WORDS:
        return None
    return max(_terms(blog).values(), default=0) / len(blog.home.words)


def _top_words(blog: Blog) -> list[str]:
    return [f'"{word}" {n} times' for word, n in _terms(blog).most_common(1)]


def _repetition(items: list[str] | list[tuple[str, str, str]]) -> float | None:
    return 1 - len(set(items)) / len(items) if items else None


def _repeated_phrase_share(blog: Blog) -> float | None:
    text = blog.home.words[:_SAMPLE_WORDS]
    phrases = list(zip(text, text[1:], text[2:], strict=False))
    return _repetition(phrases) if len(text) >= _MIN_WORDS else None


def _absent_keywords(blog: Blog) -> list[str]:
    text = " ".join(page.text[:MAX_TEXT_CHARS] for page in home_and_posts(blog)).lower()
    return [keyword for keyword in meta_keywords(blog) if keyword.lower() not in text]


def _compression(text: str) -> float | None:
    """The compression ratio of a text's start only, since a longer text compresses better."""
    data = text[:_COMPRESSED_BYTES].encode()[:_COMPRESSED_BYTES]
    return len(data) / len(zlib.compress(data)) if len(data) >= 200 else None


@once_per_blog
def _hidden(blog: Blog) -> list[tuple[HiddenElement, Page]]:
    return [(hidden, page) for page in home_and_posts(blog) for hidden in hidden_elements(page)]


@once_per_blog
def _hidden_texts(blog: Blog) -> dict[str, str]:
    """Each distinct hidden text, and where it is."""
    return {
        text: f'{opening_tag(hidden.node)} {hidden.how} on {page.url}: "{text[:60]}"'
        for hidden, page in _hidden(blog)
        if hidden.is_trick and (text := squeeze(hidden.node.text(separator=" ")))
        if len(words(text[:200])) >= _LABEL_WORDS
    }


def _hidden_links(blog: Blog) -> list[str]:
    found: dict[str, str] = {}
    for hidden, page in _hidden(blog):
        for node in hidden.node.css("a[href]"):
            url = page.resolve(node.attributes["href"] or "")
            is_outgoing = url and urls.site_of(url) != urls.site_of(page.url)
            if url and is_outgoing and node.text(strip=True) and not _SHARING.search(url):
                found.setdefault(url, f"link to {url}, {hidden.how}, on {page.url}")
    return list(found.values())


def _doorways(blog: Blog) -> list[str]:
    found = []
    for page in home_and_posts(blog):
        scripts = (node.text() for node in page.css("script:not([src])"))
        prompt = (text for text in scripts if len(text) < 1_000 and not _ON_A_CLICK.search(text))
        targets = [
            ("a script", page.resolve(t)) for s in prompt for t in _SCRIPT_REDIRECT.findall(s)
        ]
        found += [
            f"{means} sends readers of {page.url} to {url}"
            for means, url in (("a meta refresh", refresh_target(page)), *targets)
            if url and urls.site_of(url) != urls.site_of(page.url)
        ]
    return found


SPAM = Group(
    "Spam",
    "Signs of tricks that are aimed at search engines; none is a verdict by itself. "
    "Keyword stuffing, the repeating of words to rank for them, is measured on the home "
    "page. Hidden text and doorways are sought on the home page and the sampled posts, "
    "in their own markup and `<style>` elements.",
    (
        Column(
            "spam_top_word_share",
            float,
            "0 to 1",
            "Share of the home page's words taken by its most frequent word that is no stopword.",
            _top_word_share,
            evidence=_top_words,
        ),
        share(
            "spam_repeated_phrase_share",
            "Share of the home page's three-word phrases that repeat an earlier one.",
            _repeated_phrase_share,
        ),
        share(
            "spam_title_repetition_share",
            "Share of the title's words that repeat an earlier one.",
            lambda b: _repetition(words(b.home.title or "")),
        ),
        share(
            "spam_keyword_repetition_share",
            "Share of the meta keywords' words that repeat an earlier one.",
            lambda b: _repetition(words(" ".join(meta_keywords(b)))),
        ),
        Column(
            "spam_absent_keyword_share",
            float,
            "0 to 1",
            "Share of the meta keywords that occur neither in the home page's text nor in the "
            "sampled posts.",
            lambda b: ratio(len(_absent_keywords(b)), len(meta_keywords(b))),
            evidence=_absent_keywords,
        ),
        Column(
            "spam_home_compression_ratio",
            float,
            "ratio",
            "How well the home page's text compresses: the size of its first 4,000 bytes "
            "divided by their size under zlib. Repetition raises it.",
            lambda b: _compression(b.home.text),
        ),
        Column(
            "spam_post_compression_ratio",
            float,
            "ratio",
            "How well the posts' text compresses: the size of its first 4,000 bytes divided by "
            "their size under zlib.",
            lambda b: _compression(post_prose(b).text),
        ),
        Column(
            "spam_hidden_word_count",
            int,
            "count",
            "Words that readers cannot see: off the screen, tiny, or in their background's colour.",
            lambda b: sum(len(words(text)) for text in _hidden_texts(b)),
            evidence=lambda b: list(_hidden_texts(b).values()),
        ),
        evidence_column(
            "spam_hidden_link_count",
            "Links to other hosts that are off the screen, tiny, in their background's colour "
            "or not displayed.",
            _hidden_links,
        ),
        evidence_column(
            "spam_has_doorway",
            "A page is a doorway: a script or a meta refresh sends its reader straight on to "
            "another host.",
            _doorways,
            bool,
        ),
        evidence_column(
            "spam_is_parked",
            "The home page is that of a parked domain, as one that is for sale. A parked site "
            "without a feed gets no row, and is rejected as `not_a_blog`.",
            lambda b: parking_signs(b.home, b.hosts),
            bool,
        ),
    ),
)
