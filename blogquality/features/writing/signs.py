"""What a reader notices in a blog's posts and titles. Each is None with too little to go on."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from blogquality.features.column import deviation, mean, median, ratio
from blogquality.features.writing.phrases import pattern_of, phrases_in, plain
from blogquality.features.writing.reading import ReadPost, WritingSample

_LEAST_WORDS, _LEAST_TITLES = 80, 3
_SHINGLE = 5
_SPECIFIC = re.compile(
    r"\d+(?:[.,:/]\d+)*|(?<=[a-zа-я,] )[A-ZА-Я]\w+|(?<=[\u4e00-\u9fff]) ?[A-Za-z]\w+"
)
_BRACKETS = re.compile(r"[(（][^()（）]{12,}[)）]|[:;]-?[)D](?!\w)|\.\.\.|…")
_LABELLED_LINE = re.compile(r"^[A-ZА-Я][\w' -]{2,40}: [A-ZА-Я].{25}", re.M)
_SERIES = re.compile(
    r"\b(?:part|teil|часть|week|day|chapter|episode|issue)\b|[(（#第]\s*[\d一二三四五六七八九]",
    re.I,
)
_TITLE_WORD = re.compile(r"[\u3041-\u9fff]{2}|[^\W\d]{3,}")
_CITES_OR_DENIES = re.compile(r"[\"«「'].{0,3}$|(?:not|no|never|n't) \S{0,12} ?$")
_VICE_MENTIONS = 3


def phrases(reading: WritingSample, kind: str) -> tuple[Counter[str], int]:
    """The phrases of a kind, and the words of the posts in whose language any is known."""
    found, size = Counter[str](), 0
    for post in reading.posts:
        if (own := post.phrases(kind)) is not None:
            found.update(own)
            size += len(post.words)
    return found, size


def rate(reading: WritingSample, kind: str) -> float | None:
    found, size = phrases(reading, kind)
    return 1000 * found.total() / size if size >= _LEAST_WORDS else None


def commonest(reading: WritingSample, kind: str) -> list[str]:
    return [f'"{text}" {n} times' for text, n in phrases(reading, kind)[0].most_common(5) if n > 1]


def aside_rate(reading: WritingSample) -> float | None:
    if (by_words := rate(reading, "aside")) is None:
        return None
    marks = sum(len(_BRACKETS.findall(post.text)) for post in reading.posts if post.is_whole)
    return by_words + 1000 * marks / reading.word_count


def specific_rate(reading: WritingSample) -> float | None:
    """German capitalises every noun, so there only numbers count."""
    if reading.word_count < _LEAST_WORDS:
        return None
    found = (
        {k for k in _SPECIFIC.findall(post.text) if post.language != "de" or k[0].isdigit()}
        for post in reading.posts
    )
    return 1000 * sum(map(len, found)) / reading.word_count


def length_variation(reading: WritingSample) -> float | None:
    return variation([post.chars for post in reading.posts if post.is_whole])


def variation(lengths: list[int]) -> float | None:
    return ratio(deviation(lengths), mean(lengths)) if len(lengths) > 2 else None


def shared_phrase_share(reading: WritingSample) -> float | None:
    runs = [set(zip(*(k.words[n:] for n in range(_SHINGLE)), strict=False)) for k in reading.posts]
    seen, shared = set[tuple[str, ...]](), set[tuple[str, ...]]()
    for each in runs:
        shared |= seen & each
        seen |= each
    shares = [len(each & shared) / len(each) for each in runs if len(each) >= 15]
    return median(shares) if len(shares) > 1 else None


def stock_structure_share(reading: WritingSample) -> float | None:
    return mean(_has_stock_structure(post) for post in reading.posts if post.is_whole)


def _has_stock_structure(post: ReadPost) -> bool:
    pattern = pattern_of("stock_heading", post.language)
    headings = (plain(heading).strip(" #:?0123456789.") for heading in post.headings)
    signs = sum(bool(pattern and pattern.fullmatch(heading)) for heading in headings)
    return signs + (len(_LABELLED_LINE.findall(post.text)) >= 4) > 0


def leaks(reading: WritingSample) -> list[str] | None:
    return list(_unquoted(reading, "leak")) if reading.posts else None


def declarations(reading: WritingSample) -> list[str]:
    own = phrases_in(plain(f"{reading.about}\n{reading.footer}"), "declared", reading.language)
    in_posts = list(_unquoted(reading, "declared"))
    # One post that a person had a model write, and says so, makes no machine's blog.
    is_usual = 2 * len(in_posts) >= max(len(reading.posts), 3)
    return [f'the site says "{phrase}"' for phrase in own or ()][:1] + in_posts * is_usual


def _unquoted(reading: WritingSample, kind: str) -> Iterator[str]:
    """Each post's first phrase of a kind. One in quotation marks is only cited by the author."""
    for post in reading.posts:
        pattern = pattern_of(kind, post.language)
        for match in pattern.finditer(post.plain) if pattern else ():
            if not _CITES_OR_DENIES.search(post.plain, max(0, match.start() - 20), match.start()):
                yield f'"{match[0]}" in "{post.title[:60]}"'
                break


def vice_titles(reading: WritingSample) -> list[str]:
    """Of the posts on gambling, pills, loans and the like."""
    titles = [k for k in reading.titles if phrases_in(plain(k), "vice", reading.language)]
    mentions = ((k.title, k.phrases("vice") or []) for k in reading.posts)
    titles += [title for title, found in mentions if len(found) >= _VICE_MENTIONS]
    return list(dict.fromkeys(titles))


def vice_share(reading: WritingSample) -> float | None:
    total = max(len(reading.titles), len(reading.posts))
    return min(1, len(vice_titles(reading)) / total) if total else None


def foreign_titles(reading: WritingSample) -> list[str] | None:
    """Of the posts that sell something of which the blog's name and description say nothing."""
    if not (reading.posts or reading.titles):
        return None
    about, titles = plain(reading.about), []
    if not phrases_in(about, "vice", reading.language):
        titles += vice_titles(reading)
    selling = [
        post.title for post in reading.posts if _sells(post) and _is_for_search(post.title, reading)
    ]
    if 2 * len(selling) <= len(reading.posts) and not phrases_in(about, "sales", reading.language):
        titles += selling
    return list(dict.fromkeys(titles))


def _sells(post: ReadPost) -> bool:
    found = post.phrases("sales") or ()
    return len(found) >= max(5, 0.025 * len(post.words))


def _is_for_search(title: str, reading: WritingSample) -> bool:
    return bool(phrases_in(plain(title), "search_title", reading.language))


def search_titles(reading: WritingSample) -> list[str]:
    return [title for title in reading.titles if _is_for_search(title, reading)]


def rewritten_titles(reading: WritingSample) -> list[str]:
    """Those that share most words with another, but are no numbered parts of a series."""
    sets = {k: set(_TITLE_WORD.findall(plain(k))) for k in reading.titles if not _SERIES.search(k)}
    alike = (
        (one, other)
        for (one, a), (other, b) in combinations(sets.items(), 2)
        if a != b and len(a & b) >= max(3, 0.5 * len(a | b))
    )
    return list(dict.fromkeys(title for pair in alike for title in pair))


def title_share(reading: WritingSample, titles: list[str]) -> float | None:
    return len(titles) / len(reading.titles) if len(reading.titles) >= _LEAST_TITLES else None
