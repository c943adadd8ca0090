"""What a blog is about: the topic for which its posts, titles, tags and description vote."""

import math
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from blogquality.errors import UserError
from blogquality.extract.text.lengths import word_count
from blogquality.features.judgement.vocabulary import Term, Vocabulary, shipped_vocabulary
from blogquality.features.writing.phrases import scale_of
from blogquality.features.writing.reading import ReadPost, WritingSample

Vote = dict[str, float]
"""How far one text speaks for each topic. The sum is below 1."""

_POSTS, _TITLES, _TAGS, _ABOUT, _FORMS = 1.0, 0.7, 0.7, 0.3, 0.7
"""The weight of each kind of evidence."""
_STRAY_TERMS, _STRAY_SHARE = 1.0, 0.01
"""So many terms, and this share of a post's words, are to be expected by chance."""
_UNREAD = 5
"""How many times as many it takes where the language is unknown, and only technical terms show."""
_LEAST_SCORE, _LEAST_OWN_SCORE = 0.13, 0.05
"""A user's lists are short, so that less of a text is found in them."""
_LEAST_TITLES, _LEAST_WORDS = 3, 50
_TOPIC_OF_FORM = {"poem": "books", "fiction": "books", "recipe": "food"}
_FULL_VOICE, _VOICE_SHARE = 0.08, 0.6
"""A post with this share of words such as "I" and "yesterday" is about its writer. That topic then
gets this share of what no subject claims of the post's vote."""


@dataclass(frozen=True)
class Topics:
    """Some topics, with their vocabulary for each language."""

    vocabulary: Callable[[str | None], Vocabulary]
    least_score: float
    topic_of_form: dict[str, str] = field(default_factory=dict)
    topic_of_voice: str | None = None
    """That of posts which tell of their writer, and of little else."""

    def of(self, reading: WritingSample) -> str | None:
        """The best topic, unless little speaks for it or another is level with it."""
        if not reading.posts and len(reading.titles) < _LEAST_TITLES:
            return None
        ranked = sorted(self.scores(reading).items(), key=lambda pair: -pair[1])
        (best, first), (_, second) = [*ranked, ("", 0), ("", 0)][:2]
        return best if first >= self.least_score and first > second else None

    def scores(self, reading: WritingSample) -> dict[str, float]:
        """The weighted sum of the mean votes. Each post has one vote, however long it is."""
        scores = defaultdict[str, float](float)
        for weight, votes, abstentions in self._ballots(reading):
            for vote in votes:
                for topic, share in vote.items():
                    scores[topic] += weight * share / (len(votes) + abstentions)
        return scores

    def _ballots(self, reading: WritingSample) -> Iterator[tuple[float, Sequence[Vote], int]]:
        """Each kind of evidence: its weight, votes, and empty votes, so that few weigh less."""
        yield _POSTS, [self._vote_of(post) for post in reading.posts], 1
        terms_in = self.vocabulary(main_language(reading)).terms_in
        yield _TITLES, [_vote(terms_in(title), 0.5) for title in reading.titles], 2
        tags = {tag: _vote(terms_in(tag), 0.1) for tag in set(reading.tags)}
        yield _TAGS, [tags[tag] for tag in reading.tags], 3
        yield _ABOUT, [_vote(terms_in(reading.about), _STRAY_TERMS)], 0
        forms = (self.topic_of_form.get(post.form) for post in reading.whole_posts)
        yield _FORMS, [{topic: 1.0} if topic else {} for topic in forms], 2

    def _vote_of(self, post: ReadPost) -> Vote:
        vocabulary = self.vocabulary(post.language)
        stray = _STRAY_TERMS + _STRAY_SHARE * len(post.words)
        terms = vocabulary.terms_in(post.text, post.words)
        vote = _vote(terms, stray if vocabulary.knows_language else _UNREAD * stray)
        if topic := self.topic_of_voice:
            unclaimed = 1 - sum(vote.values())
            vote[topic] = vote.get(topic, 0) + _VOICE_SHARE * _voice_of(post) * unclaimed
        return vote


def _voice_of(post: ReadPost) -> float:
    """How far it tells of its writer, from 0 to 1."""
    kinds = ("first_person", "experience")
    count = sum(len(post.phrases(k) or ()) * scale_of(k, post.language) for k in kinds)
    return min(1, count / max(_LEAST_WORDS, word_count(post.words, post.language)) / _FULL_VOICE)


def _vote(terms: Counter[Term], stray: float) -> Vote:
    scores = defaultdict[str, float](float)
    for term, times in terms.items():
        for topic in term.topics:
            scores[topic] += (1 + math.log(times)) / len(term.topics) / (2 if term.is_weak else 1)
    total = sum(scores.values()) + stray
    return {topic: score / total for topic, score in scores.items()}


def main_language(reading: WritingSample) -> str | None:
    """That of most posts, which titles and tags are too short to tell."""
    languages = Counter(post.language for post in reading.posts)
    return languages.most_common(1)[0][0] if languages else reading.language


def shipped_topics() -> Topics:
    return Topics(shipped_vocabulary, _LEAST_SCORE, _TOPIC_OF_FORM, "life")


def own_topics(text: str, source: str) -> Topics:
    """The topics in a user's TOML file. Their words count in every language."""
    try:
        listed = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{source} is no valid TOML: {error}") from error
    topics = {k: " ".join(map(str, v)) if isinstance(v, list) else v for k, v in listed.items()}
    if not topics or not all(isinstance(k, str) and k.strip() for k in topics.values()):
        raise UserError(f'{source} must give each topic its words, as in food = "bread soup"')

    @cache
    def vocabulary(language: str | None) -> Vocabulary:
        made = Vocabulary(language)
        made.add(topics, loose=True)
        return made

    return Topics(vocabulary, _LEAST_OWN_SCORE)
