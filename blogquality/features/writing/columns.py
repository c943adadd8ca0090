"""Columns on a blog's writing, as a reader would describe it."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.blog.placeholder_posts import is_placeholder_text
from blogquality.extract.text.lengths import word_count
from blogquality.extract.text.words import words
from blogquality.features.column import Column, Group, mean, median
from blogquality.features.evidence import evidence_column
from blogquality.features.judgement.weights import style_weights
from blogquality.features.writing import signs
from blogquality.features.writing.forms import FORMS, WholePost
from blogquality.features.writing.length import length_of
from blogquality.features.writing.phrases import has_list, pattern_of, plain
from blogquality.features.writing.reading import WritingSample, description_of, reading_of
from blogquality.features.writing.style import style_vector

STYLE_LANGUAGES = ("en", "de", "ru", "zh")
"""Those of the texts that the model of style was fitted to."""
_STYLE_WORDS, _STYLE_POSTS = 60, 6
_LEAST_DAYS = 4
_PORTFOLIO = re.compile(
    r"/(?:projects?|portfolio|works?|talks?|publications?|case-stud\w+)/.", re.I
)


def style_logit(text: str, language: str | None, weights: tuple[Any, float]) -> float:
    places, values = style_vector(text, language)
    return float(weights[0][places] @ values + weights[1])


def machine_style(reading: WritingSample, weights: tuple[Any, float] | None = None) -> float | None:
    posts = [
        k for k in reading.posts if k.language in STYLE_LANGUAGES and len(k.words) >= _STYLE_WORDS
    ]
    posts = sorted(posts, key=lambda post: not post.is_whole)[:_STYLE_POSTS]
    logit = mean(style_logit(k.text, k.language, weights or style_weights()) for k in posts)
    return None if logit is None else 1 / (1 + math.exp(-logit))


def _long_length(reading: WritingSample) -> float | None:
    lengths = sorted(post.length for post in reading.whole_posts)
    return mean(lengths[-math.ceil(len(lengths) / 4) :])


def _paragraph_length(reading: WritingSample) -> float | None:
    return mean(length for post in reading.whole_posts for length in post.paragraph_lengths)


def _words_a_day(blog: Blog) -> float | None:
    """The median day, so that an archive that was imported on one day does not count."""
    days = Counter(entry.date.date() for entry in blog.post_entries if entry.date)
    length = mean(post.word_count for post in reading_of(blog).whole_posts)
    if len(days) < _LEAST_DAYS or length is None:
        return None
    ordered = sorted(days)
    gaps = [(later - earlier).days for earlier, later in pairwise(ordered)]
    return length * statistics.median(days.values()) / statistics.median(gaps)


def _test_title_share(blog: Blog) -> float | None:
    pattern = pattern_of("test_title", blog.language)
    assert pattern
    share = mean(
        bool(pattern.match(plain(entry.title))) or is_placeholder_text(entry.html)
        for entry in blog.post_entries[:100]
    )
    return share if share or has_list("test_title", blog.language) else None


def _firm_signs(blog: Blog) -> list[str] | None:
    """A theme's menu may be in another language than the posts."""
    used = (blog.language, blog.home.language)
    if not (patterns := [k for language in used if (k := pattern_of("firm", language))]):
        return None
    labels = dict.fromkeys(plain(k.label) for k in blog.home.links[:300] if len(k.label) < 30)
    return [f'a link "{label}"' for label in labels if any(k.fullmatch(label) for k in patterns)]


def _column(
    name: str,
    unit: str,
    meaning: str,
    read: Callable[[WritingSample], float | None],
    evidence: Callable[[WritingSample], list[str] | None] | None = None,
) -> Column:
    """A column that is measured on a blog's `WritingSample`."""
    measure = once_per_blog(lambda blog: read(reading_of(blog)))
    find = (lambda blog: evidence(reading_of(blog))) if evidence else None
    return Column(name, int if unit == "count" else float, unit, meaning, measure, evidence=find)


def _rate(name: str, kind: str, meaning: str, *, is_shown: bool = False) -> Column:
    evidence = (lambda reading: signs.commonest(reading, kind)) if is_shown else None
    return _column(name, "per 1,000 words", meaning, lambda k: signs.rate(k, kind), evidence)


def _voice(name: str, kind: str, meaning: str) -> Column:
    return _column(name, "per 1,000 words", meaning, lambda k: signs.rate(k.whole, kind))


def _share(name: str, what: str, test: Callable[[WholePost], bool]) -> Column:
    meaning = f"Share of the whole posts that {what}."
    return _column(name, "0 to 1", meaning, lambda k: mean(map(test, k.whole_posts)))


def _form_share(form: str, what: str) -> Column:
    return _share(f"writing_{form}_share", f"are {what}", lambda post: post.form == form)


def _titles(
    name: str, kind: str | None, meaning: str, find: Callable[[WritingSample], list[str]]
) -> Column:
    return _column(name, "0 to 1", meaning, lambda k: signs.title_share(k, find(k), kind), find)


WRITING = Group(
    "Writing",
    "What a reader would notice in the posts, and in 40 titles. The whole posts are the sampled "
    "pages and up to 50 of the feed's entries, each post once, without teasers and summaries. "
    "Wording is read in 30,000 characters, up to 3,000 a post; voice only in whole posts. "
    "Each post is read with the [phrases of its language](judgement.md#languages), and rates are "
    "scaled to match English. A sign is empty where no list is known. None is a verdict by itself.",
    (
        Column(
            "description",
            str,
            "",
            "The blog's own line about itself, from its home page or its feed.",
            description_of,
        ),
        _column(
            "writing_word_count",
            "count",
            "Words that were read for the judgement.",
            lambda k: k.word_count,
        ),
        _column(
            "writing_post_count",
            "count",
            "Whole posts that were read.",
            lambda k: len(k.whole_posts),
        ),
        _column(
            "writing_median_words",
            "words",
            "Median length of the whole posts.",
            lambda k: median(post.word_count for post in k.whole_posts),
        ),
        _column(
            "writing_median_length",
            "English words",
            "Median length of the whole posts, by their characters, weighted so that scripts can "
            "be compared.",
            lambda k: median(post.length for post in k.whole_posts),
        ),
        _column(
            "writing_long_length",
            "English words",
            "Mean length of the longest quarter of the whole posts.",
            _long_length,
        ),
        _column(
            "writing_paragraph_length",
            "English words",
            "Mean length of the whole posts' paragraphs.",
            _paragraph_length,
        ),
        Column(
            "writing_form",
            str,
            "",
            "The commonest form of the whole posts, by their structure: `article`, `note`, `poem`, "
            "`recipe`, `photo`, `links` or `fiction`.",
            lambda b: reading_of(b).form,
            values=FORMS,
        ),
        _form_share("note", "notes: under 100 words, and of no other form"),
        _form_share("poem", "poems: short lines that break their sentences"),
        _form_share("recipe", "recipes: lines with amounts, or marked as recipes"),
        _form_share("photo", "photo essays: three or more pictures, with up to 50 words each"),
        _form_share(
            "links", "link posts: a list of links, or a quotation with a link and a remark"
        ),
        _form_share("fiction", "fiction: many paragraphs open with speech"),
        _voice("writing_first_person_rate", "first_person", 'Words such as "I" and "my".'),
        _voice("writing_we_rate", "we", 'Words such as "we" and "our".'),
        _voice(
            "writing_experience_rate",
            "experience",
            'Signs of first-hand experience, such as "I tried" and "last week".',
        ),
        _column(
            "writing_aside_rate",
            "per 1,000 words",
            'Asides, doubts and casual words, such as "anyway" and "maybe".',
            lambda k: signs.aside_rate(k.whole),
        ),
        _column(
            "writing_specific_rate",
            "per 1,000 words",
            "Distinct names and numbers.",
            lambda k: signs.specific_rate(k.whole),
        ),
        _share("writing_citing_share", "link to a source", lambda k: k.cited_sites > 0),
        _column(
            "writing_mean_cited_sites",
            "sites",
            "Other sites that a whole post links to, on average. Pictures, affiliate links, and "
            "sites that every post links to do not count.",
            lambda k: mean(post.cited_sites for post in k.whole_posts),
        ),
        _share(
            "writing_own_link_share",
            "link to another of the blog's posts",
            lambda k: k.own_links > 0,
        ),
        _column(
            "writing_mean_pictures",
            "images",
            "Pictures in a whole post, on average.",
            lambda k: mean(post.pictures for post in k.whole_posts),
        ),
        _column(
            "writing_length_variation",
            "ratio",
            "How much the posts differ in length: their standard deviation over their mean.",
            lambda k: signs.variation([round(post.length) for post in k.whole_posts]),
        ),
        _column(
            "writing_shared_phrase_share",
            "0 to 1",
            "Share of a usual post's five-word phrases that stand in another post too.",
            signs.shared_phrase_share,
        ),
        _rate(
            "writing_stock_phrase_rate",
            "stock",
            'A chatbot\'s stock phrases, such as "delve" and "in today\'s".',
            is_shown=True,
        ),
        _column(
            "writing_stock_structure_share",
            "0 to 1",
            'Share of the posts with a chatbot\'s layout, such as a heading "Key takeaways".',
            signs.stock_structure_share,
        ),
        _column(
            "writing_machine_style",
            "0 to 1",
            "How much the posts read like a chatbot's, by their words alone. Only in English, "
            "German, Russian and Chinese.",
            machine_style,
        ),
        evidence_column(
            "writing_leak_count",
            'Posts with the remains of a chat or a prompt, such as "As an AI model, I".',
            lambda b: signs.leaks(reading_of(b)),
        ),
        evidence_column(
            "writing_declares_machine",
            "The site, or at least half of its posts, say that a machine writes them.",
            lambda b: signs.declarations(reading_of(b)),
            bool,
        ),
        _titles(
            "writing_search_title_share",
            "search_title",
            'Share of the titles that are made for search engines, such as "Best … in 2026".',
            signs.search_titles,
        ),
        _column(
            "writing_title_mean_words",
            "words",
            "Mean length of the titles.",
            lambda k: mean(word_count(words(title), k.language) for title in k.titles),
        ),
        _column(
            "writing_title_length",
            "English words",
            "Mean length of the titles, by their characters.",
            lambda k: mean(map(length_of, k.titles)),
        ),
        _column(
            "writing_title_variation",
            "ratio",
            "How much five or more titles differ in length: their standard deviation over their "
            "mean.",
            signs.title_variation,
        ),
        Column(
            "writing_test_title_share",
            float,
            "0 to 1",
            'Share of the feed\'s posts with a title such as "Test" or "Hello world".',
            _test_title_share,
        ),
        _titles(
            "writing_rewritten_title_share",
            None,
            "Share of the titles that share most words with another, and are no numbered series.",
            signs.rewritten_titles,
        ),
        Column(
            "writing_daily_words",
            float,
            "words",
            "Words published a day, by the feed's median day and median gap.",
            _words_a_day,
        ),
        Column(
            "writing_portfolio_share",
            float,
            "0 to 1",
            "Share of the feed's entries whose URLs name projects, talks or publications.",
            lambda b: mean(bool(_PORTFOLIO.search(k.link)) for k in b.entries[:100]),
        ),
        evidence_column(
            "writing_firm_count",
            'Signs of a firm or an association on the home page, such as a link "Pricing".',
            _firm_signs,
        ),
        _rate("writing_sales_rate", "sales", 'Words that sell, such as "buy".', is_shown=True),
        _column(
            "writing_vice_share",
            "0 to 1",
            "Share of the posts on gambling, pills, loans, essay mills or escorts.",
            signs.vice_share,
            signs.vice_titles,
        ),
        evidence_column(
            "writing_foreign_post_count",
            "Posts on gambling, pills, loans and the like, or that push products, in a blog about "
            "something else.",
            lambda b: signs.foreign_titles(reading_of(b)),
        ),
    ),
)
