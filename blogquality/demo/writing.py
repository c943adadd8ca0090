"""Invent posts from the phrases in phrases.toml. The same seed gives the same posts."""

import re
import tomllib
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

LANGUAGES = ("en", "de", "ru", "fa", "zh")


@dataclass(frozen=True)
class GeneratedPost:
    """An invented post, before an engine gives it a URL and markup."""

    number: int
    title: str
    date: datetime
    topic: str
    paragraphs: tuple[str, ...]
    comments: tuple[str, ...]


@dataclass(frozen=True)
class Habits:
    """How much an invented author writes, and how often.

    `paragraphs` is each post's length. `gap_days` and `comments` are means over the posts.
    """

    posts: int = 8
    paragraphs: int = 4
    gap_days: float = 7
    comments: int = 2
    topics: int = 3


@cache
def _phrases() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("phrases.toml").read_text("utf-8"))


def write_posts(seed: str, language: str, newest: datetime, habits: Habits) -> list[GeneratedPost]:
    """Invent a blog's posts, newest first. They are numbered from 1, the oldest."""
    random, phrases = Random(seed), _phrases()[language]
    topics = random.sample(sorted(phrases["topics"]), min(habits.topics, len(phrases["topics"])))
    space = "" if language == "zh" else " "

    def sentence(topic: str) -> str:
        choices = {"{n}": phrases["topics"][topic].split(), "{a}": phrases["adjectives"].split()}
        template = random.choice(phrases["sentences"])
        return re.sub(r"\{.\}", lambda slot: random.choice(choices[slot[0]]), template)

    def paragraph(topic: str) -> str:
        return space.join(sentence(topic) for _ in range(random.randint(3, 6)))

    posts, date = [], newest
    for number in range(habits.posts, 0, -1):
        topic = topics[number % len(topics)]
        title = " · ".join(random.sample(phrases["topics"][topic].split(), 2)).capitalize()
        paragraphs = tuple(paragraph(topic) for _ in range(habits.paragraphs))
        comments = tuple(sentence(topic) for _ in range(random.randint(0, 2 * habits.comments)))
        posts.append(GeneratedPost(number, title, date, topic, paragraphs, comments))
        date -= timedelta(days=habits.gap_days * random.uniform(0.5, 1.5))
    return posts
