"""Columns on the home page's text."""

from collections.abc import Callable

import numpy as np

from blogquality.blog.blog import Blog, once_per_blog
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


def _count_characters(test: Callable[[str], bool], blog: Blog) -> int:
    return sum(n for character, n in _characters(blog).items() if test(character))


def _uppercase_share(blog: Blog) -> float | None:
    upper = _count_characters(str.isupper, blog)
    return ratio(upper, upper + _count_characters(str.islower, blog))


def _is_declared(blog: Blog) -> bool | None:
    declared = blog.home.declared_language
    return declared == blog.language if declared and blog.language else None


TEXT = Group(
    "Text",
    "Measured on the text of the home page's body, without scripts and styles. Main "
    "text is the prose outside menus, sidebars, comments, notices and code listings; "
    "the rest is boilerplate. Stopwords are a language's commonest words, such as "
    '"the".',
    (
        Column(
            "text_language",
            str,
            "",
            "The language of the home page's text, which may differ from that of the posts.",
            lambda b: b.home.language,
        ),
        flag(
            "text_is_language_declared",
            "The language that `<html lang>` declares agrees with the column `language`.",
            _is_declared,
        ),
        Column(
            "text_chars",
            int,
            "characters",
            "Length of the text, counting each run of white space as one blank.",
            lambda b: len(b.home.text),
            "lengthPureText",
        ),
        count(
            "text_blank_count",
            "Blanks in the text, counting each run of white space as one.",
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
            "Distinct words divided by all words.",
            lambda b: ratio(len(set(b.home.words)), len(b.home.words)),
        ),
        count(
            "text_stopword_count",
            "Words that are stopwords in the home page's language.",
            lambda b: _all(b).stopword_count,
            "nrStopwordsPureText",
        ),
        share(
            "text_stopword_share",
            "Share of the words that are stopwords.",
            lambda b: _all(b).stopword_share,
        ),
        count(
            "text_sentence_mark_count",
            "Marks that end a sentence, Chinese and Persian ones included.",
            lambda b: len(_all(b).marks),
            "nrSentenceMarkers",
        ),
        share(
            "text_question_share",
            "Share of the sentence-ending marks that are question marks.",
            lambda b: _all(b).mark_share("?؟？"),
        ),
        share(
            "text_exclamation_share",
            "Share of the sentence-ending marks that are exclamation marks.",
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
            "text_uppercase_share",
            "Share of capitals among the letters that have case.",
            _uppercase_share,
        ),
        share(
            "text_digit_share",
            "Share of the characters that are digits.",
            lambda b: ratio(_count_characters(str.isdigit, b), len(b.home.text)),
        ),
        count(
            "text_block_count",
            "Runs of text between block-level tags.",
            lambda b: len(b.home.blocks),
        ),
        share(
            "text_link_share",
            "Share of the text's characters that lie in links.",
            lambda b: ratio(sum(block.link_chars for block in b.home.blocks), len(b.home.text)),
        ),
        count("text_main_word_count", "Words of the main text.", lambda b: len(_main(b).words)),
        count(
            "text_boilerplate_word_count",
            "Words outside the main text.",
            lambda b: len(b.home.words) - len(_main(b).words),
        ),
        share(
            "text_main_share",
            "Share of the words that are main text.",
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
            "Readability of the main text by the LIX index, which is the mean sentence length "
            "plus the percentage of words over six letters: 30 is easy, 55 hard. Needs 30 words "
            "and a script with spaces.",
            lambda b: _main(b).lix,
        ),
    ),
)
