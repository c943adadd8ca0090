"""A blog's faults. Nothing is held against it that its form never has, or that was not read."""

from collections.abc import Iterator

from blogquality.features.judgement.facts import BlogFacts, with_example
from blogquality.features.judgement.merits import LEAST_POSTS, typical_length
from blogquality.features.writing.signs import shared_phrase_share
from blogquality.utils.messages import counted

SHORT_POSTS = "short posts"
_MOST_FAULTS = 3
_PROSE = ("article", "note")
_SHORT, _FEW_POSTS = 120, 5
"""In English words, and in posts."""


def faults_of(facts: BlogFacts) -> list[str]:
    """The gravest first."""
    return [*_of_writing(facts), *_of_site(facts)][:_MOST_FAULTS]


def _of_writing(facts: BlogFacts) -> Iterator[str]:
    prose = [post for post in facts.posts if post.form in _PROSE]
    if len(prose) < max(LEAST_POSTS, 2 * len(facts.posts) / 3):
        return
    read = len(facts.posts)
    # A post with code or pictures may need few words.
    bare = [k for k in prose if k.length < _SHORT and not k.has_code and k.pictures < 2]
    if len(bare) >= max(LEAST_POSTS, 2 * read / 3):
        yield f"{SHORT_POSTS}, typically {typical_length(facts.posts)} in the {read} read"
    if (shared := shared_phrase_share(facts.reading.whole) or 0) >= 0.25:
        yield f"a typical post shares {shared:.0%} of its phrases with others"
    # A diary needs no sources, and an essay with sources needs no "I".
    voices = [facts.value(f"writing_{k}_rate") for k in ("first_person", "we")]
    is_impersonal = None not in voices and sum(voices) < 2 and facts.reading.word_count >= 1_000
    if is_impersonal and not any(post.cited_sites for post in facts.posts):
        yield f'hardly an "I" or "we", and hardly a source, in the {read} posts read'


def _of_site(facts: BlogFacts) -> Iterator[str]:
    if (posts := facts.post_count) and posts < _FEW_POSTS:
        yield f"only {counted(posts, 'post')}"
    if samples := facts.findings("production_stock_post_count"):
        yield with_example("a sample or test post is still there", f"“{samples[0]}”")
    # A link to localhost is a slip in the setup, and no sample.
    if samples := [
        k for k in facts.findings("production_placeholder_count") if "localhost" not in k
    ]:
        yield with_example("a sample text or link is still there", samples[0])
    if (links := facts.value("commerce_affiliate_link_count") or 0) >= 3:
        yield f"{links} affiliate links"
    if facts.value("commerce_ad_network_count"):
        yield "it loads from an ad network"
