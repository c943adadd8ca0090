"""What a blog is about: a topic from a vocabulary, and its own keywords."""

import math
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from blogquality.errors import UserError
from blogquality.extract.text.stems import stems_of, terms_of
from blogquality.extract.text.words import words
from blogquality.features.writing.reading import WritingSample

_TITLE_WEIGHT, _TAG_WEIGHT, _ABOUT_WEIGHT = 2, 2, 3
_LEAST_SCORE, _LEAST_LEAD = 5, 1.02
_KEYWORDS = 6
_EMPTY_TAGS = frozenset(
    "uncategorized uncategorised allgemein misc miscellaneous other general blog post posts "
    "default 未分类 其他".split()
)
_FILLERS = _EMPTY_TAGS | frozenset(
    "part using use new first one two make making get getting way ways best top guide notes note "
    "things introduction intro simple week day year time vs update quick good better "
    "adding added building creating announcing introducing learned solving back years weeks days "
    "multiple thoughts another little great "
    "使用 笔记 问题 总结 记录 学习 实现 简单 方法 文章 博客 一下 一些 一次 关于".split()
)


class Topics:
    """Some topics, each with the words that speak for it."""

    def __init__(self, text: str, source: str) -> None:
        try:
            listed = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"{source} is no valid TOML: {error}") from error
        self._words = {
            k: " ".join(map(str, v)) if isinstance(v, list) else v for k, v in listed.items()
        }
        if not listed or not all(isinstance(k, str) and k.strip() for k in self._words.values()):
            raise UserError(f'{source} must give each topic its words, as in food = "bread soup"')
        self._stems: dict[str | None, dict[str, set[str]]] = {}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._words)

    def of(self, reading: WritingSample) -> str | None:
        """The topic with the most words in the blog, unless another is nearly level with it.

        Each post has one vote, so that a long one does not decide alone.
        """
        scores, total = Counter[str](), 0.0
        for stems, language, weight in _texts(reading):
            own, known = Counter[str](), self._topics_by_stem(language)
            for stem, times in stems.items():
                for topic in known.get(stem, ()):
                    own[topic] += (1 + math.log(times)) / len(known[stem])  # type: ignore[assignment]
            total += weight * own.total()
            for topic, score in own.items():
                scores[topic] += weight * score / math.sqrt(own.total())  # type: ignore[assignment]
        (best, first), (_, second) = [*scores.most_common(2), ("", 0), ("", 0)][:2]
        return best if total >= _LEAST_SCORE and first >= _LEAST_LEAD * second else None

    def _topics_by_stem(self, language: str | None) -> dict[str, set[str]]:
        if language not in self._stems:
            known = self._stems[language] = defaultdict(set)
            for topic, text in self._words.items():
                for word in text.split():
                    # Where Chinese is cut into several words, none stands for the whole.
                    if len(terms := terms_of(word, language)) == 1:
                        known[terms[0][0]].add(topic)
        return self._stems[language]


@cache
def shipped_topics() -> Topics:
    return Topics(files(__package__).joinpath("topics.toml").read_text("utf-8"), "topics.toml")


def _texts(reading: WritingSample) -> Iterator[tuple[Counter[str], str | None, float]]:
    """The stems, the language and the weight of each text."""
    language = reading.language
    short = [(reading.about, _ABOUT_WEIGHT), ("\n".join(reading.tags), _TAG_WEIGHT)]
    for text, weight in (*short, *((title, _TITLE_WEIGHT / 2) for title in reading.titles)):
        yield Counter(stems_of(words(text), language)), language, weight
    yield from ((post.stems, post.language, 1) for post in reading.posts)


def keywords_of(reading: WritingSample) -> list[str]:
    """The blog's commonest tags, and then the words that recur in its titles and in its posts."""
    tags = Counter(
        tag.casefold().lstrip("#") for tag in reading.tags if len(tag) <= 30 and "," not in tag
    )
    found = [tag for tag, n in tags.most_common() if n > 1 and tag and tag not in _EMPTY_TAGS]
    in_titles, in_posts, spellings = Counter[str](), Counter[str](), dict[str, str]()
    for title in reading.titles:
        terms = dict(terms_of(title, reading.language))
        in_titles.update(terms.keys())
        spellings = terms | spellings
    for post in reading.posts:
        in_posts.update(post.stems.keys() & spellings.keys())
    recurring = [k for k, n in in_titles.items() if n > 1 and spellings[k] not in _FILLERS]
    recurring.sort(key=lambda stem: (-in_titles[stem], -in_posts[stem], stem))
    first = found[: _KEYWORDS - 2]
    in_tags = set(words(" ".join(first)))
    found = first + [spellings[k] for k in recurring if spellings[k] not in in_tags] + found
    return list(dict.fromkeys(found))[:_KEYWORDS]
