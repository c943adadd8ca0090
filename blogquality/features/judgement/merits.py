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
_LONG_WORDS = 900
_LEAST_RATE, _LEAST_WORDS = 6, 1_000
"""A voice shows in so many phrases for each 1,000 words, and a shorter text needs as many."""
_UNSPACED = re.compile("[\u3041-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True)
class Merit:
    """A column of which more is better, and how a high value is put in words."""

    column: str
    clause: Callable[[BlogFacts], str | None]
    """Gives None if the claim would not hold, or rests on too little."""
    rests_on_posts_read: bool = True


def merits_of(facts: BlogFacts) -> list[tuple[Merit, str]]:
    """Those that it has, each with its clause. The rarest comes first."""
    ranked = sorted(MERITS, key=lambda merit: -_rank(facts, merit.column))
    notable = (merit for merit in ranked if _rank(facts, merit.column) >= _NOTABLE)
    return [(merit, clause) for merit in notable if (clause := merit.clause(facts))][:_MOST_MERITS]


def _rank(facts: BlogFacts, column: str) -> float:
    value = facts.value(column)
    return 0 if value is None else share_below(column, value)


def typical_length(posts: list[WholePost]) -> str:
    """Such as "1,200 words". Chinese and Japanese are counted in characters."""
    starts = "".join(post.text[:500] for post in posts)
    if len(_UNSPACED.findall(starts)) > len(starts) / 4:
        sizes = (len("".join(post.text.split())) for post in posts)
        return f"{rounded(statistics.median(sizes))} characters"
    return f"{rounded(statistics.median(post.word_count for post in posts))} words"


def _length(facts: BlogFacts) -> str | None:
    """Long by its words too, or else long words would pass for long posts."""
    words = _median(facts, lambda post: post.word_count)
    if words < _LONG_WORDS:
        return None
    ranks = (_rank(facts, "writing_median_length"), share_below("writing_median_length", words))
    how = "unusually long" if min(ranks) >= _UNUSUAL else "long"
    return f"{how} posts, typically {typical_length(facts.posts)}"


def _median(facts: BlogFacts, count: Callable[[WholePost], int]) -> int:
    """At least half of the posts have so many. It is 0 for too few posts."""
    return statistics.median_low(map(count, facts.posts)) if len(facts.posts) >= LEAST_POSTS else 0


def _sources(facts: BlogFacts) -> str | None:
    sites = _median(facts, lambda post: post.cited_sites)
    return f"a typical post cites at least {sites} other sites" if sites >= 4 else None


def _pictures(facts: BlogFacts) -> str | None:
    pictures = _median(facts, lambda post: post.pictures)
    return f"a typical post has {pictures} pictures" if pictures >= 3 else None


def _own_links(facts: BlogFacts) -> str | None:
    linking, read = sum(post.own_links > 0 for post in facts.posts), len(facts.posts)
    if linking < max(LEAST_POSTS, read / 2):
        return None
    return f"{'all' if linking == read else linking} of them link to other posts of the blog"


def _voice(kind: str, clause: str) -> Callable[[BlogFacts], str | None]:
    """A manner that shows in most of the posts, with the phrases that show it."""

    def word(facts: BlogFacts) -> str | None:
        sample = facts.reading.whole
        found = [post.phrases(kind) or [] for post in sample.posts]
        counts = Counter(phrase for each in found for phrase in each)
        is_dense = 1_000 * counts.total() >= _LEAST_RATE * max(sample.word_count, _LEAST_WORDS)
        if not is_dense or sum(map(bool, found)) < max(LEAST_POSTS, len(found) / 2):
            return None
        text = "\n".join(post.text for post in sample.posts)
        usual = (_as_written(phrase, text) for phrase, n in counts.most_common(5) if n > 1)
        quotes = [f"“{phrase}”" for phrase in usual if phrase][:2]
        return f"{clause} ({', '.join(quotes)})" if len(quotes) == 2 else None

    return word


def _as_written(phrase: str, text: str) -> str | None:
    """A phrase is found in lower case. It is quoted as the blog has it in mid-sentence."""
    pattern = re.escape(phrase).replace("'", "['’]")
    if phrase.isascii():
        pattern = rf"\b{pattern}\b"
    return max(re.findall(pattern, text, re.I), default=None)


def _years(facts: BlogFacts) -> str | None:
    years = facts.value("lifetime_active_year_count")
    return f"it has posted in {years} different years" if years >= 5 else None


def _comments(facts: BlogFacts) -> str | None:
    comments, posts = facts.value("comment_post_mean_comments"), facts.value("post_sampled_count")
    if comments < 2 or (facts.value("comment_post_commenter_count") or 0) < 3:
        return None
    return f"{comments * posts:.0f} comments on {posts} sampled posts" if posts > 1 else None


MERITS = (
    Merit("writing_median_length", _length),
    Merit("lifetime_active_year_count", _years, rests_on_posts_read=False),
    Merit("writing_mean_cited_sites", _sources),
    Merit("writing_experience_rate", _voice("experience", "much is said at first hand")),
    Merit("writing_aside_rate", _voice("aside", "a conversational voice")),
    Merit("comment_post_mean_comments", _comments, rests_on_posts_read=False),
    Merit("writing_mean_pictures", _pictures),
    Merit("writing_own_link_share", _own_links),
)
