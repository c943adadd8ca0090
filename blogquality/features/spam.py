"""Tricks aimed at search engines: stuffing, hiding and doorways."""

import re
import zlib
from collections import Counter

from blogquality.extract import urls
from blogquality.extract.blog.blog import MAX_TEXT_CHARS, Blog, once_per_blog
from blogquality.extract.html.hiding import Hidden, hidden_elements
from blogquality.extract.html.interstitials import refresh_target
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.extract.text.words import squeeze, words
from blogquality.features.coherence import content_vector
from blogquality.features.column import Column, Group, ratio, share
from blogquality.features.evidence import findings, opening_tag, reading_pages
from blogquality.features.html import meta_keywords
from blogquality.features.posts import writing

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
    text = " ".join(page.text[:MAX_TEXT_CHARS] for page in reading_pages(blog)).lower()
    return [keyword for keyword in meta_keywords(blog) if keyword.lower() not in text]


def _compression(text: str) -> float | None:
    """Of the start only: the longer a text, the better it compresses."""
    data = text[:_COMPRESSED_BYTES].encode()[:_COMPRESSED_BYTES]
    return len(data) / len(zlib.compress(data)) if len(data) >= 200 else None


@once_per_blog
def _hidden(blog: Blog) -> list[tuple[Hidden, Page]]:
    return [(hidden, page) for page in reading_pages(blog) for hidden in hidden_elements(page)]


@once_per_blog
def _hidden_texts(blog: Blog) -> dict[str, str]:
    """Each distinct text, and where it is."""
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
    for page in reading_pages(blog):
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
    "Stuffing is measured on the home page; hiding and doorways on it and the sampled posts, by "
    "their own markup and `<style>` elements. These are signs, not verdicts.",
    (
        Column(
            "spam_top_word_share",
            float,
            "0 to 1",
            "The most frequent word that is no stopword, to all words.",
            _top_word_share,
            evidence=_top_words,
        ),
        share(
            "spam_repeated_phrase_share",
            "Three-word phrases that are repeats.",
            _repeated_phrase_share,
        ),
        share(
            "spam_title_repetition_share",
            "Words of the title that are repeats.",
            lambda b: _repetition(words(b.home.title or "")),
        ),
        share(
            "spam_keyword_repetition_share",
            "Words of the meta keywords that are repeats.",
            lambda b: _repetition(words(" ".join(meta_keywords(b)))),
        ),
        Column(
            "spam_absent_keyword_share",
            float,
            "0 to 1",
            "Meta keywords that the text never uses.",
            lambda b: ratio(len(_absent_keywords(b)), len(meta_keywords(b))),
            evidence=_absent_keywords,
        ),
        Column(
            "spam_home_compression_ratio",
            float,
            "ratio",
            "The text's first 4,000 bytes to their size under zlib. Repetition raises it.",
            lambda b: _compression(b.home.text),
        ),
        Column(
            "spam_post_compression_ratio",
            float,
            "ratio",
            "The same for the posts' text.",
            lambda b: _compression(writing(b).text),
        ),
        Column(
            "spam_hidden_word_count",
            int,
            "count",
            "Words off the screen, tiny, or in their background's colour.",
            lambda b: sum(len(words(text)) for text in _hidden_texts(b)),
            evidence=lambda b: list(_hidden_texts(b).values()),
        ),
        findings(
            "spam_hidden_link_count", "Outgoing links hidden so, or not displayed.", _hidden_links
        ),
        findings(
            "spam_has_doorway", "A page promptly sends its reader to another host.", _doorways, bool
        ),
        findings(
            "spam_is_parked",
            "The home page is that of a parked domain. Without a feed, one is `not_a_blog`.",
            lambda b: parking_signs(b.home, b.hosts),
            bool,
        ),
    ),
)
