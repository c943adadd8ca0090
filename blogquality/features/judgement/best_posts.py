"""Choose the posts that show a blog at its best, by the signs that the model of writing reads."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from blogquality.extract.text.words import squeeze
from blogquality.features.column import mean
from blogquality.features.judgement.inputs import WRITING
from blogquality.features.judgement.judge import Weights, scaled
from blogquality.features.writing import signs
from blogquality.features.writing.forms import WholePost
from blogquality.features.writing.reading import ReadPost, WritingSample
from blogquality.posts.url_kinds import may_be_post
from blogquality.utils.messages import clipped

_NAMED, _FINALISTS = 3, 6
_TITLE_CHARS, _URL_CHARS, _VOICE_CHARS = 120, 500, 3_000
_WEB = ("http://", "https://")


@dataclass(frozen=True)
class NamedPost:
    """A post that a curator is sent to. Its URL is an http or https one."""

    title: str
    url: str


def best_posts(reading: WritingSample, home_url: str, weights: Weights) -> list[NamedPost]:
    """The best first. Wording is costly to read, so only that of the best by structure is."""
    unfit = set(signs.foreign_titles(reading) or ())
    posts = [k for k in reading.whole_posts if k.title not in unfit and _can_be_named(k, home_url)]
    posts.sort(key=lambda post: -_score(_structure(post), weights))
    finalists: dict[str, WholePost] = {}
    for post in posts:
        if len(finalists) < _FINALISTS:
            finalists.setdefault(post.title, post)
    ranked = sorted(
        finalists.values(), key=lambda k: -_score(_structure(k) | _voice(k, reading), weights)
    )
    return [NamedPost(clipped(squeeze(k.title), _TITLE_CHARS), k.url) for k in ranked[:_NAMED]]


def _can_be_named(post: WholePost, home_url: str) -> bool:
    """A note is no sample of anyone's writing."""
    has_link = post.url.startswith(_WEB) and len(post.url) <= _URL_CHARS
    is_worthy = bool(post.title.strip()) and post.form != "note"
    return has_link and is_worthy and may_be_post(post.url, home_url)


def _structure(post: WholePost) -> dict[str, Any]:
    """The columns of a blog that had only this post."""
    return {
        f"writing_{post.form}_share": 1,
        "writing_median_length": post.length,
        "writing_paragraph_length": mean(post.paragraph_lengths),
        "writing_citing_share": post.cited_sites > 0,
        "writing_own_link_share": post.own_links > 0,
    }


def _voice(post: WholePost, reading: WritingSample) -> dict[str, Any]:
    read = next((k for k in reading.whole.posts if k.title == post.title), None) or ReadPost(
        post.title, post.text[:_VOICE_CHARS], [], reading.language, len(post.text), is_whole=True
    )
    alone = WritingSample([read], [], [], "", read.language)
    return {
        "writing_experience_rate": signs.rate(alone, "experience"),
        "writing_aside_rate": signs.aside_rate(alone),
    }


def _score(columns: dict[str, Any], weights: Weights) -> float:
    row, terms = defaultdict(lambda: None, columns), weights["writing"]["terms"]
    known = ((k, terms[k.column]) for k in WRITING if k.column in columns)
    return float(sum(term[0] * scaled("writing", k, row, term[1:]) for k, term in known))


def as_cell(posts: list[NamedPost]) -> str:
    """As JSON, so that no title can pass for a link."""
    return json.dumps(list(map(asdict, posts)), ensure_ascii=False) if posts else ""


def posts_in(cell: object) -> list[NamedPost]:
    """Read a cell of `judged_best_posts`. One that is empty or damaged names no post."""
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        posts = [NamedPost(str(k["title"]), str(k["url"])) for k in json.loads(str(cell))]
        return [post for post in posts if post.url.startswith(_WEB)]
    return []
