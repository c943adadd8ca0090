"""What is known about a column by its name."""

import re

from blogquality.features import COLUMNS, JUDGEMENT
from blogquality.features.lifetime import LIFETIME
from blogquality.features.reputation import DISCOVERY, REPUTATION
from blogquality.features.writing.columns import WRITING

BY_NAME = {column.name: column for column in COLUMNS}
THESIS_NAMES = {column.name: column.alias for column in COLUMNS if column.alias}
OWN_NAMES = {alias: name for name, alias in THESIS_NAMES.items()}
IDENTIFYING = (
    "url",
    "seed",
    "captured_at",
    "title",
    "feed_url",
    "description",
    "judged_keywords",
    "judged_reasons",
)
OF_THE_CRAWL = (
    *("feed_source", "feed_status", "post_sampled_count", "topic_page_count"),
    *(column.name for column in DISCOVERY.columns),
)
"""Columns that tell how the visit went. A model must not learn from a 404 or a request budget."""
OF_A_MODEL = ("score", "score_reasons", "trustrank")
"""Columns that are made from labels, which cross-validation must not see."""
SINCE_FORMAT_1 = tuple(k.name for group in (LIFETIME, WRITING, JUDGEMENT) for k in group.columns)
"""Columns that the tables of the first release lack."""
OF_THE_GRAPH = tuple(column.name for column in REPUTATION.columns)


def meaning_of(name: str) -> str:
    """A column's description as plain text; empty for a column that is not ours."""
    return BY_NAME[name].meaning.replace("`", "") if name in BY_NAME else ""


def is_flag(name: str) -> bool:
    """Whether this is one of our columns of true or false."""
    return name in BY_NAME and BY_NAME[name].type is bool


def phrase_for(name: str) -> str:
    """What a column measures, in a few words: the start of its description, or else its name."""
    first = re.split(
        r"\.(?: |$)|[:;] |, (?:such as|as in|by|which|that is|in|each|whatever) ", meaning_of(name)
    )[0]
    first = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", first)
    return (
        first[0].lower() + first[1:] if first[1:2].islower() or first[1:2] == " " else first or name
    )
