"""What a reader notices in a blog's posts and titles. Each is None with too little to go on."""

import re
from collections import Counter
from functools import lru_cache
from itertools import combinations

from blogquality.extract.text.language import detect_language
from blogquality.extract.text.lengths import word_count
from blogquality.features.column import deviation, mean, median, ratio
from blogquality.features.writing.phrases import has_list, pattern_of, phrases_in, plain, scale_of
from blogquality.features.writing.reading import ReadPost, WritingSample

_LEAST_WORDS, _LEAST_TITLES, _LEAST_VARIED_TITLES = 80, 3, 5
_SHINGLE = 5
_SPECIFIC = re.compile(
    r"\d+(?:[.,:/]\d+)*|(?<=[a-zа-я,] )[A-ZА-Я]\w+|(?<=[\u4e00-\u9fff]) ?[A-Za-z]\w+"
)
_BRACKETS = re.compile(r"[(（][^()（）]{12,}[)）]|[:;]-?[)D](?!\w)|\.\.\.|…")
_LABELLED_LINE = re.compile(r"^[A-ZА-Я][\w' -]{2,40}: [A-ZА-Я].{25}", re.M)
_NUMBERED = re.compile(r"[(（#第]\s*[\d一二三四五六七八九]")
_NUMBER = re.compile(r"\d|\b[IVX]+\b")
_TITLE_WORD = re.compile(r"[\u3041-\u9fff]{2}|[^\W\d]{3,}")
_CITES_OR_DENIES = re.compile(r"[\"«「'].{0,3}$|(?:not|no|never|n't) \S{0,12} ?$")
_VICE_MENTIONS = 3


def _readable(reading: WritingSample, kind: str) -> list[ReadPost]:
    """The posts in whose language there is a list of this kind."""
    return [post for post in reading.posts if has_list(kind, post.language)]


def _per_thousand(count: float, posts: list[ReadPost]) -> float | None:
    size = sum(word_count(post.words, post.language) for post in posts)
    return 1000 * count / size if size >= _LEAST_WORDS else None


def rate(reading: WritingSample, kind: str) -> float | None:
    """The phrases of a kind in 1,000 words, as many as an English text would have."""
    posts = _readable(reading, kind)
    count = sum(len(k.phrases(kind) or ()) * scale_of(kind, k.language) for k in posts)
    return _per_thousand(count, posts)


def commonest(reading: WritingSample, kind: str) -> list[str]:
    found = Counter(phrase for post in reading.posts for phrase in post.phrases(kind) or ())
    return [f'"{text}" {n} times' for text, n in found.most_common(5) if n > 1]


def aside_rate(reading: WritingSample) -> float | None:
    if (by_words := rate(reading, "aside")) is None:
        return None
    posts = _readable(reading, "aside")
    marks = sum(len(_BRACKETS.findall(post.text)) for post in posts if post.is_whole)
    return by_words + (_per_thousand(marks, posts) or 0)


def specific_rate(reading: WritingSample) -> float | None:
    """German capitalises every noun, so there only numbers count."""
    if reading.word_count < _LEAST_WORDS:
        return None
    found = (
        {k for k in _SPECIFIC.findall(post.text) if post.language != "de" or k[0].isdigit()}
        for post in reading.posts
    )
    return 1000 * sum(map(len, found)) / reading.word_count


def title_variation(reading: WritingSample) -> float | None:
    """A few titles are often equally long by chance."""
    lengths = [len(title) for title in reading.titles]
    return variation(lengths) if len(lengths) >= _LEAST_VARIED_TITLES else None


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
    return mean(_has_stock_structure(k) for k in _readable(reading, "stock_heading") if k.is_whole)


def _has_stock_structure(post: ReadPost) -> bool:
    pattern = pattern_of("stock_heading", post.language)
    headings = (plain(heading).strip(" #:?0123456789.") for heading in post.headings)
    signs = sum(bool(pattern and pattern.fullmatch(heading)) for heading in headings)
    return signs + (len(_LABELLED_LINE.findall(post.text)) >= 4) > 0


def leaks(reading: WritingSample) -> list[str] | None:
    """A program that publishes whatever a model answers may leave the answer as a title too."""
    found = _unquoted(reading, "leak")
    for title in reading.titles:
        pattern = pattern_of("leak", _language_of(title, reading))
        # A label, as in "Meta description: what it is for", opens people's titles too.
        if pattern and (match := pattern.match(plain(title))) and match[0][-1] not in ":：":
            found.setdefault(title, f'the title "{title[:60]}"')
    return list(found.values()) if found or _readable(reading, "leak") else None


def declarations(reading: WritingSample) -> list[str] | None:
    own = phrases_in(plain(f"{reading.about}\n{reading.footer}"), "declared", reading.language)
    if own is None and not _readable(reading, "declared"):
        return None
    in_posts = list(_unquoted(reading, "declared").values())
    # One post that a person had a model write, and says so, makes no machine's blog.
    is_usual = 2 * len(in_posts) >= max(len(reading.posts), 3)
    return [f'the site says "{phrase}"' for phrase in own or ()][:1] + in_posts * is_usual


def _unquoted(reading: WritingSample, kind: str) -> dict[str, str]:
    """Each post's first phrase of a kind, by title. One in quotation marks is only cited."""
    found = {}
    for post in reading.posts:
        pattern = pattern_of(kind, post.language)
        for match in pattern.finditer(post.plain) if pattern else ():
            if not _CITES_OR_DENIES.search(post.plain, max(0, match.start() - 20), match.start()):
                found[post.title or post.text] = f'"{match[0]}" in "{post.title[:60]}"'
                break
    return found


def _language_of(title: str, reading: WritingSample) -> str | None:
    """That of the title's post, if it was read. A title alone only picks among the blog's own."""
    if post := next((k for k in reading.posts if k.title == title), None):
        return post.language
    used = {reading.language, *(post.language for post in reading.posts)}
    guess = _guess_language(title[:300], reading.language) if len(used) > 1 else None
    return guess if guess and guess in used else reading.language


_guess_language = lru_cache(maxsize=256)(detect_language)


def _title_has(kind: str, title: str, reading: WritingSample) -> bool:
    return bool(phrases_in(plain(title), kind, _language_of(title, reading)))


def _readable_titles(reading: WritingSample, kind: str) -> list[str]:
    return [title for title in reading.titles if has_list(kind, _language_of(title, reading))]


def _can_read(reading: WritingSample, kind: str) -> bool:
    return bool(_readable(reading, kind) or _readable_titles(reading, kind))


def vice_titles(reading: WritingSample) -> list[str]:
    """Of the posts on gambling, pills, loans and the like."""
    titles = [k for k in reading.titles if _title_has("vice", k, reading)]
    mentions = ((k.title, k.phrases("vice") or []) for k in reading.posts)
    titles += [title for title, found in mentions if len(found) >= _VICE_MENTIONS]
    return list(dict.fromkeys(titles))


def vice_share(reading: WritingSample) -> float | None:
    total = max(len(reading.titles), len(reading.posts))
    found = vice_titles(reading)
    return min(1, len(found) / total) if found or _can_read(reading, "vice") else None


def foreign_titles(reading: WritingSample) -> list[str] | None:
    """Of the posts that sell something of which the blog's name and description say nothing."""
    about, titles = plain(reading.about), []
    if not phrases_in(about, "vice", reading.language):
        titles += vice_titles(reading)
    selling = [
        k.title for k in reading.posts if _sells(k) and _title_has("search_title", k.title, reading)
    ]
    if 2 * len(selling) <= len(reading.posts) and not phrases_in(about, "sales", reading.language):
        titles += selling
    return list(dict.fromkeys(titles)) if titles or _can_read(reading, "vice") else None


def _sells(post: ReadPost) -> bool:
    found = post.phrases("sales") or ()
    return len(found) >= max(5, 0.025 * len(post.words))


def search_titles(reading: WritingSample) -> list[str]:
    titles = _readable_titles(reading, "search_title")
    return [title for title in titles if _title_has("search_title", title, reading)]


def rewritten_titles(reading: WritingSample) -> list[str]:
    """Those that share most words with another, but are no numbered parts of a series."""
    sets = {
        title: set(_TITLE_WORD.findall(plain(title)))
        for title in reading.titles
        if not _may_be_in_series(title, reading)
    }
    alike = (
        (one, other)
        for (one, a), (other, b) in combinations(sets.items(), 2)
        if a != b and len(a & b) >= max(3, 0.5 * len(a | b))
    )
    return list(dict.fromkeys(title for pair in alike for title in pair))


def _may_be_in_series(title: str, reading: WritingSample) -> bool:
    """In a language whose words for a part are not known, any number may be a part's."""
    if not has_list("series", _language_of(title, reading)):
        return bool(_NUMBER.search(title))
    return bool(_NUMBERED.search(title)) or _title_has("series", title, reading)


def title_share(reading: WritingSample, titles: list[str], kind: str | None) -> float | None:
    """Their share of the titles in whose language there is a list of this kind, or of all."""
    total = len(_readable_titles(reading, kind) if kind else reading.titles)
    return len(titles) / total if total >= _LEAST_TITLES else None
