"""A blog's merits: what it has more of than most blogs, each with the figure that shows it."""

import re
import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from blogquality.features.judgement.facts import BlogFacts, rounded
from blogquality.features.judgement.norms import share_below
from blogquality.features.writing.forms import WholePost

LEAST_POSTS = 3
"""Nothing is called typical of a blog on fewer whole posts."""
_MOST_MERITS = 3
_NOTABLE, _UNUSUAL = 0.7, 0.9
"""The share of blogs that have less of a merit, from which it is named, and called unusual."""
_LEAST_VOICE_WORDS, _LEAST_PHRASES = 800, 6
_COUNTED_IN_CHARACTERS = ("zh", "ja")


@dataclass(frozen=True)
class Merit:
    """A column of which more is better, and how a high value is put in words."""

    column: str
    clause: Callable[[BlogFacts], str | None]
    """Gives None if the claim would not hold, or rests on too little."""


def merits_of(facts: BlogFacts) -> list[str]:
    """The rarest first."""
    ranked = sorted(MERITS, key=lambda merit: -_rank(facts, merit.column))
    clauses = (k.clause(facts) for k in ranked if _rank(facts, k.column) >= _NOTABLE)
    return list(filter(None, clauses))[:_MOST_MERITS]


def _rank(facts: BlogFacts, column: str) -> float:
    value = facts.value(column)
    return 0 if value is None else share_below(column, value)


def typical_length(posts: list[WholePost], language: str | None) -> str:
    """Such as "1,200 words", in the unit that the language's readers use."""
    if language in _COUNTED_IN_CHARACTERS:
        sizes = (len("".join(post.text.split())) for post in posts)
        return f"{rounded(statistics.median(sizes))} characters"
    return f"{rounded(statistics.median(post.word_count for post in posts))} words"


def _length(facts: BlogFacts) -> str | None:
    if len(facts.posts) < LEAST_POSTS or facts.value("writing_median_length") < 900:
        return None
    how = "unusually long" if _rank(facts, "writing_median_length") >= _UNUSUAL else "long"
    length = typical_length(facts.posts, facts.reading.language)
    return f"{how} posts, typically {length} in the {len(facts.posts)} read"


def _median(facts: BlogFacts, count: Callable[[WholePost], int]) -> int:
    """At least half of the posts have so many. It is 0 for too few posts."""
    return statistics.median_low(map(count, facts.posts)) if len(facts.posts) >= LEAST_POSTS else 0


def _sources(facts: BlogFacts) -> str | None:
    sites = _median(facts, lambda post: post.cited_sites)
    return f"a typical post links to {sites} other sites" if sites >= 3 else None


def _pictures(facts: BlogFacts) -> str | None:
    pictures = _median(facts, lambda post: post.pictures)
    return f"a typical post has {pictures} pictures" if pictures >= 3 else None


def _own_links(facts: BlogFacts) -> str | None:
    linking, read = sum(post.own_links > 0 for post in facts.posts), len(facts.posts)
    if linking < max(LEAST_POSTS, read / 2):
        return None
    return f"{some_of(linking, read)} link to other posts of the blog"


def some_of(some: int, read: int) -> str:
    return f"all {read} posts read" if some == read else f"{some} of the {read} posts read"


def _voice(kind: str, clause: str) -> Callable[[BlogFacts], str | None]:
    """A manner that shows in most of the posts, with the phrases that show it."""

    def word(facts: BlogFacts) -> str | None:
        sample = facts.reading.whole
        found = [post.phrases(kind) or [] for post in sample.posts]
        showing = sum(map(bool, found))
        if sample.word_count < _LEAST_VOICE_WORDS or sum(map(len, found)) < _LEAST_PHRASES:
            return None
        if showing < max(LEAST_POSTS, len(found) / 2):
            return None
        counts = Counter(phrase for each in found for phrase in dict.fromkeys(each))
        text = "\n".join(post.text for post in sample.posts)
        quotes = [k for phrase, _ in counts.most_common(5) if (k := _as_written(phrase, text))]
        return f"{clause} ({', '.join(f'“{k}”' for k in quotes[:2])})" if quotes else None

    return word


def _as_written(phrase: str, text: str) -> str | None:
    """A phrase is found in lower case, and is quoted as the blog has it."""
    match = re.search(re.escape(phrase).replace("'", "['’]"), text, re.I)
    return match[0] if match else None


def _years(facts: BlogFacts) -> str | None:
    years = facts.value("lifetime_active_year_count")
    return f"posts from {years} different years" if years >= 5 else None


def _comments(facts: BlogFacts) -> str | None:
    comments, posts = facts.value("comment_post_mean_comments"), facts.value("post_sampled_count")
    if comments < 2 or (facts.value("comment_post_commenter_count") or 0) < 3:
        return None
    return f"{comments * posts:.0f} comments on {posts} sampled posts" if posts > 1 else None


MERITS = (
    Merit("writing_median_length", _length),
    Merit("lifetime_active_year_count", _years),
    Merit("writing_mean_cited_sites", _sources),
    Merit("writing_experience_rate", _voice("experience", "much is told at first hand")),
    Merit("writing_aside_rate", _voice("aside", "a conversational voice")),
    Merit("comment_post_mean_comments", _comments),
    Merit("writing_mean_pictures", _pictures),
    Merit("writing_own_link_share", _own_links),
)
