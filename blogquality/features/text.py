"""The home page's text."""

from collections.abc import Callable

import numpy as np

from blogquality.extract.blog.blog import Blog, once_per_blog
from blogquality.extract.text.words import words
from blogquality.features.column import Column, Group, count, flag, ratio, share
from blogquality.features.prose import Prose


@once_per_blog
def _all(blog: Blog) -> Prose:
    return Prose(blog.home.text, blog.home.words, blog.home.language)


@once_per_blog
def _main(blog: Blog) -> Prose:
    return Prose(blog.home.main_text, words(blog.home.main_text), blog.home.language)


@once_per_blog
def _characters(blog: Blog) -> dict[str, int]:
    codes = np.frombuffer(blog.home.text.encode("utf-32-le", "replace"), "<u4")
    distinct, counts = np.unique(codes, return_counts=True)
    return dict(zip(map(chr, distinct.tolist()), counts.tolist(), strict=True))


def _such(test: Callable[[str], bool], blog: Blog) -> int:
    return sum(n for character, n in _characters(blog).items() if test(character))


def _uppercase_share(blog: Blog) -> float | None:
    upper = _such(str.isupper, blog)
    return ratio(upper, upper + _such(str.islower, blog))


def _is_declared(blog: Blog) -> bool | None:
    declared = blog.home.declared_language
    return declared == blog.language if declared and blog.language else None


TEXT = Group(
    "Text",
    "Of the home page's body, less scripts and styles. Main text is the prose outside menus, "
    "sidebars, comments, notices and code listings; the rest is boilerplate.",
    (
        Column(
            "text_language", str, "", "The home page's own language.", lambda b: b.home.language
        ),
        flag("text_is_language_declared", "`<html lang>` agrees with `language`.", _is_declared),
        Column(
            "text_chars",
            int,
            "characters",
            "Length, with runs of white space as one blank.",
            lambda b: len(b.home.text),
            "lengthPureText",
        ),
        count(
            "text_blank_count",
            "Blanks.",
            lambda b: b.home.text.count(" ") + b.home.text.count("\n"),
            "blanksInText",
        ),
        count(
            "text_word_count", "Words and numbers.", lambda b: len(b.home.words), "nrWordsPureText"
        ),
        count(
            "text_distinct_word_count",
            "Distinct words, ignoring case.",
            lambda b: len(set(b.home.words)),
            "uniqueWordsPureText",
        ),
        share(
            "text_distinct_word_share",
            "Distinct words to words.",
            lambda b: ratio(len(set(b.home.words)), len(b.home.words)),
        ),
        count(
            "text_stopword_count",
            "Stopwords of `text_language`.",
            lambda b: _all(b).stopword_count,
            "nrStopwordsPureText",
        ),
        share("text_stopword_share", "Stopwords to words.", lambda b: _all(b).stopword_share),
        count(
            "text_sentence_mark_count",
            "Marks that end a sentence, Chinese and Persian ones included.",
            lambda b: len(_all(b).marks),
            "nrSentenceMarkers",
        ),
        share(
            "text_question_share",
            "Question marks among them.",
            lambda b: _all(b).mark_share("?؟？"),
        ),
        share(
            "text_exclamation_share",
            "Exclamation marks among them.",
            lambda b: _all(b).mark_share("!！"),
        ),
        Column(
            "text_mean_word_chars",
            float,
            "characters",
            "Mean word length.",
            lambda b: _all(b).word_chars,
        ),
        share(
            "text_uppercase_share", "Capitals among the letters that have case.", _uppercase_share
        ),
        share(
            "text_digit_share",
            "Digits among the characters.",
            lambda b: ratio(_such(str.isdigit, b), len(b.home.text)),
        ),
        count(
            "text_block_count",
            "Runs of text between block-level tags.",
            lambda b: len(b.home.blocks),
        ),
        share(
            "text_link_share",
            "Text that lies in links.",
            lambda b: ratio(sum(block.link_chars for block in b.home.blocks), len(b.home.text)),
        ),
        count("text_main_word_count", "Words of the main text.", lambda b: len(_main(b).words)),
        count(
            "text_boilerplate_word_count",
            "All other words.",
            lambda b: len(b.home.words) - len(_main(b).words),
        ),
        share(
            "text_main_share",
            "Main text to all text, in words.",
            lambda b: ratio(len(_main(b).words), len(b.home.words)),
        ),
        Column(
            "text_mean_sentence_words",
            float,
            "words",
            "Mean sentence length of the main text.",
            lambda b: _main(b).sentence_words,
        ),
        Column(
            "text_readability_lix",
            float,
            "LIX",
            "Of the main text: 30 is easy, 55 hard. Needs 30 words and a script with spaces.",
            lambda b: _main(b).lix,
        ),
    ),
)
