"""The few words that say what a blog is about. It may have none."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from string import digits

from blogquality.blog.blog import Blog
from blogquality.extract import urls
from blogquality.extract.text.stems import UNSPACED, stems_of
from blogquality.extract.text.words import squeeze, stopwords, words
from blogquality.features.judgement.topics import main_language, shipped_topics
from blogquality.features.judgement.vocabulary import (
    HANGUL,
    Term,
    bare,
    fillers,
    shipped_vocabulary,
)
from blogquality.features.writing.reading import ReadPost, WritingSample

_KEYWORDS, _FIRST_TAGS = 6, 4
_LEAST_TITLES, _LEAST_POSTS, _LEAST_POST_SHARE = 3, 3, 0.25
_LEAST_TAGGED = 8
_SAME_START = 6
_TAG = re.compile(r"[^,，、/\\_=:;|<>(){}\[\]@$%*?!\"]{2,30}")
_ADDRESS = re.compile(r"\w\.(?:com|org|net|io|html?|php|md|xml|jpe?g|png)\b")
_DATE = re.compile(r"\d(?!d\b).*|.*(?:19|20)\d\d.*|[第周週]?[一二三四五六七八九十]+[年月日期章]份?")
_CAPITALISED = r"[A-ZÀ-ÞĐİŁŚŞŻА-Я][^\W_]+(?:-[^\W_]+)*"
_PROPER_NAME = re.compile(rf"(?<=[^\W\d_] ){_CAPITALISED}(?: {_CAPITALISED})*(?![\w(/]|\.\w)")


def names_of(blog: Blog) -> list[str]:
    """What the blog and its authors are called."""
    names = [blog.home.title, blog.home.meta("author"), blog.feed.title if blog.feed else None]
    names += [urls.host_of(blog.url).removeprefix("www.").partition(".")[0]]
    return [name for name in {*names, *(entry.author for entry in blog.post_entries)} if name]


def keywords_of(reading: WritingSample, names: Iterable[str] = ()) -> list[str]:
    """Its commonest tags, then the subjects that recur in its titles, then those of its posts.

    None of `names` is among them, nor a part of one, unless that is a topic's word.
    """
    language = main_language(reading)
    terms_in = shipped_vocabulary(language).terms_in
    named = [[bare(word, language) for word in words(name)] for name in names]
    whole_names, name_words = set(map("".join, named)), set[str]().union(*named)
    tags = _tags(reading)
    found: list[str] = []
    taken: set[str] = set()
    for keyword in (*tags[:_FIRST_TAGS], *_subjects(reading, language), *tags[_FIRST_TAGS:]):
        its_words = words(keyword)
        is_name = "".join(its_words) in whole_names or (
            name_words.issuperset(its_words) and not terms_in(keyword)
        )
        stems = set(stems_of(words(keyword.replace("-", " ")), language)) or {keyword}
        is_repeat = stems <= taken or any(_overlap(keyword, other) for other in found)
        if not (is_name or is_repeat or _is_filler(its_words, language)):
            found.append(keyword)
            taken |= stems
    return found[:_KEYWORDS]


def _overlap(one: str, other: str) -> bool:
    """Whether two keywords differ only in spacing or ending, or one is a piece of the other."""
    short, long = sorted((re.sub(r"[ .\u200c-]", "", k) for k in (one, other)), key=len)
    if UNSPACED.search(short) or HANGUL.search(short):
        return short in long
    if " " not in one + other and short[:_SAME_START] == long[:_SAME_START]:
        return True
    return long.removesuffix("s") in (short, short.removesuffix("s"))


def _is_filler(its_words: list[str], language: str | None) -> bool:
    known = _fillers(language)
    return "".join(its_words) in known or all(
        word.rstrip(digits) in known
        or word[0].isdigit()
        or known.issuperset(word.split("-"))
        or known.issuperset(f"{stem}-" for stem in [*stems_of([word], language)] or [word])
        for word in its_words
    )


@cache
def _fillers(language: str | None) -> frozenset[str]:
    """Stopwords and fillers, the English ones too, and each filler's stem followed by a hyphen."""
    listed = fillers(language)
    stems = (f"{stem}-" for stem in stems_of(listed, language))
    return frozenset((*listed, *stems, *stopwords("en"), *stopwords(language)))


def _tags(reading: WritingSample) -> list[str]:
    """Those that several posts have, the commonest first."""
    tags = Counter(squeeze(tag).lower().strip("#. ") for tag in reading.tags)
    language = main_language(reading)
    return [
        tag
        for tag, times in tags.most_common()
        if times > 1
        and not _is_default(tag, times, reading)
        and _TAG.fullmatch(tag)
        and not (_ADDRESS.search(tag) or _DATE.fullmatch(tag) or _is_filler(words(tag), language))
    ]


def _is_default(tag: str, times: int, reading: WritingSample) -> bool:
    """Whether nearly every post is filed under it, though few speak of it."""
    if times < _LEAST_TAGGED or not 0.9 * len(reading.titles) <= times <= len(reading.titles):
        return False
    texts = [f"{post.title} {post.text}".lower() for post in reading.posts]
    return 3 * sum(tag.removesuffix("s") in text for text in texts) < len(texts)


def _subjects(reading: WritingSample, language: str | None) -> Iterator[str]:
    """Proper names, and words of the blog's main topics. No other word is sure to be a subject."""
    topics = shipped_topics()
    scores = topics.scores(reading)
    least_score = max([topics.least_score, *(score / 2 for score in scores.values())])
    main = {topic for topic, score in scores.items() if score >= least_score}

    def subjects(terms: Iterable[Term]) -> list[str]:
        return [k.spelling for k in terms if not k.is_weak and not main.isdisjoint(k.topics)]

    titles = list(dict.fromkeys(reading.titles))
    terms_in = shipped_vocabulary(language).terms_in
    in_titles = Counter(k for title in titles for k in subjects(terms_in(title)))
    mentions = list(map(_terms_of, reading.posts))
    in_posts = Counter(k for terms in mentions for k in subjects(terms))
    # A word that is in no title, and twice in no post, is only mentioned in passing.
    stressed = {k.spelling for terms in mentions for k, n in terms.items() if n > 1} | {*in_titles}
    recurring = {k: n for k, n in in_titles.items() if n > 1} | _titled_names(reading, language)
    yield from sorted(recurring, key=lambda k: (-recurring[k], -in_posts[k], k))
    least = max(_LEAST_POSTS, _LEAST_POST_SHARE * len(reading.posts))
    yield from (k for k, n in in_posts.most_common() if n + in_titles[k] >= least and k in stressed)


def _terms_of(post: ReadPost) -> Counter[Term]:
    return shipped_vocabulary(post.language).terms_in(post.text, post.words)


def _titled_names(reading: WritingSample, language: str | None) -> dict[str, int]:
    """How many titles have each name: what posts write with capitals in mid-sentence."""
    if not shipped_vocabulary(language).knows_language:  # its months would pass for names
        return {}
    text = "\n".join(post.text for post in reading.posts)
    names = Counter(" ".join(words(name)) for name in _PROPER_NAME.findall(text))
    titles = {f" {' '.join(words(title))} " for title in reading.titles}
    found = {}
    for name, times in names.items():
        titled = sum(f" {name} " in title for title in titles)
        if titled >= _LEAST_TITLES and times > 1 + 4 * text.count(f" {name} "):
            found[_with_number(name, titles)] = titled
    return found


def _with_number(name: str, titles: Iterable[str]) -> str:
    """Such as "formula 1", if most titles with the name have the same small number after it."""
    pattern = re.compile(rf" {re.escape(name)} (\d\d?\b|)")
    after = Counter(number for title in titles for number in pattern.findall(title))
    number, times = after.most_common(1)[0]
    return f"{name} {number}" if number and 2 * times > after.total() else name
