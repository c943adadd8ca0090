"""What a curator should hear of. Each is told once, by the visit that first sees it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from blogquality.analysis.changes.change_rate import days
from blogquality.crawling.recrawl.state import BlogState
from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.text.language import detect_language
from blogquality.extract.text.stems import terms_of
from blogquality.features.coherence import cosine
from blogquality.storage.outcome import Alert, Outcome
from blogquality.storage.sightings import has_lasted, is_down, is_gone, is_parked

_SILENT_DAYS, _SILENT_GAPS = 90, 6
_SUSPECTED = ("spam", "machine")
_LANGUAGE_CHARS = 200
_TOPIC_POSTS, _TOPIC_TERMS = 3, 60
ANOTHER_TOPIC = 0.08


def alerts_of(past: BlogState, outcome: Outcome, *, feed_lives: bool = False) -> Iterator[Alert]:
    """The alerts that a recrawl raises, once its row, if it has one, is filled."""
    rejection = outcome.rejection
    if rejection and is_down(rejection.cause, rejection.detail):
        if (kind := _health(past, outcome, rejection, feed_lives)) != past.health:
            yield Alert(kind, rejection.detail)
    elif not rejection and outcome.owner in (None, "same"):
        if _is_back(past, outcome):
            yield Alert("back", "it answers again")
        if feed_lives or not past.feed_url:
            yield from _silence(past, outcome)
    if outcome.features and outcome.url and past.url:
        if urls.identity(outcome.url) != urls.identity(past.url):
            yield Alert("moved", f"from {past.url} to {outcome.url}")
        if outcome.features.get("commerce_has_ads") and past.has_ads is False:
            yield Alert("ads", "; ".join(outcome.evidence.get("commerce_has_ads", [])[:2]))
        judged = outcome.features.get("judged_kind")
        if judged in _SUSPECTED and past.kind not in (None, *_SUSPECTED):
            yield Alert(str(judged), str(outcome.features["judged_reasons"]))


def _health(past: BlogState, outcome: Outcome, rejection: Refusal, feed_lives: bool) -> str:
    if is_parked(rejection):
        return "parked"
    if (is_gone(rejection) or has_lasted(past.failures, days(outcome.at))) and not feed_lives:
        return "died"
    return "unreachable" if past.health == "back" else past.health


def _is_back(past: BlogState, outcome: Outcome) -> bool:
    if past.health == "back" or any(alert.kind == "parked" for alert in outcome.alerts):
        return False
    return bool(outcome.features) or (past.health != "parked" and not outcome.is_stale)


def _silence(past: BlogState, outcome: Outcome) -> Iterator[Alert]:
    posts = sorted({*past.posts, *(time / 86_400 for time in outcome.post_times)})
    if len(posts) > 1:
        gap = median(later - earlier for earlier, later in pairwise(posts[-20:]))
        now, limit = days(outcome.at), posts[-1] + max(_SILENT_DAYS, _SILENT_GAPS * gap)
        if past.last_answer < limit <= now:
            yield Alert(
                "silent", f"no post for {now - posts[-1]:.0f} days; the usual gap was {gap:.0f}"
            )


def changed_writing(old: Sequence[Entry], new: Sequence[Entry]) -> Iterator[Alert]:
    """An alert if a feed's new entries differ from its old ones in language or topic."""
    texts = [["\n".join((k.title, k.text[:5_000])) for k in side[:25]] for side in (old, new)]
    before, after = ("\n".join(side) for side in texts)
    if min(len(before), len(after)) < _LANGUAGE_CHARS:
        return
    was, now = detect_language(before), detect_language(after)
    # A blog in two languages has used the other one before.
    if was and now and was != now and now not in map(detect_language, texts[0]):
        yield Alert("language", f"from {was} to {now}")
    elif (
        was == now
        and len(new) >= _TOPIC_POSTS
        and (alike := topic_cosine(before, after, now)) < ANOTHER_TOPIC
    ):
        yield Alert(
            "topic",
            f"new posts such as “{new[0].title[:80]}” have a cosine of {alike:.2f} with the old",
        )


def topic_cosine(one: str, other: str, language: str | None) -> float:
    """1 for texts too short to tell."""
    a, b = (Counter(stem for stem, _ in terms_of(text, language)) for text in (one, other))
    if min(a.total(), b.total()) < _TOPIC_TERMS:
        return 1
    return cosine(a, b)
