"""What is known about a column by its name."""

import re
from collections.abc import Iterable

from blogquality.errors import UserError
from blogquality.features import COLUMNS, GROUPS, JUDGEMENT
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
    "licence",
    "description",
    "judged_keywords",
    "judged_reasons",
    "judged_best_posts",
)
OF_THE_CRAWL = (
    *("feed_source", "feed_status", "site_status", "post_sampled_count", "topic_page_count"),
    *(column.name for column in DISCOVERY.columns),
)
"""Columns that tell how the visit went. A model must not learn from a 404 or a request budget."""
OF_A_MODEL = ("score", "score_reasons", "score_label", "trustrank")
"""Columns that are made from labels, which cross-validation must not see."""
EMPTY_IF_ABSENT = ("site_status", "licence")
"""Columns that earlier releases lack, and that no model reads."""
SINCE_FORMAT_1 = (
    *(k.name for group in (LIFETIME, WRITING, JUDGEMENT) for k in group.columns),
    "post_author_count",
)
"""Columns that the tables of the first release lack. Those of the second lack the last."""
OF_THE_GRAPH = tuple(column.name for column in REPUTATION.columns)
_LINK = r"\[([^]]*)\]\([^)]*\)"
_GROUP_OF = {column.name: group.title for group in GROUPS for column in group.columns}
_SCOPES = {
    **dict.fromkeys(("HTML", "Tables", "Lists", "Colours", "Images", "Links"), "On the home page"),
    **dict.fromkeys(("Ratios", "Text", "Blogroll"), "On the home page"),
    "URL": "Of the home page's address",
    "Feed": "In the main feed",
    "Lifetime": "Over the blog's whole life",
    "Posts": "In the newest posts, of which a few are sampled",
    "Coherence": "How alike its texts are in their words",
    "Commerce": "On the home page and the sampled posts",
    "Writing": "In the newest posts and titles",
    "Judgement": "The shipped judgement of the blog",
    "Reputation": "Within this collection, where an ordinary link to another site is a vote",
}
_SCALES = {
    **dict.fromkeys(("", "count", "ratio", "colour", "rank"), ""),
    **{bounds: f"From {bounds}." for bounds in ("0 to 1", "0 to 0.5", "-1 to 1")},
    "per 1,000 words": "Per 1,000 words.",
}


def thesis_columns(names: Iterable[str]) -> list[str]:
    """Those of a table's columns that the thesis had. A table with none is refused."""
    if not (known := [name for name in names if name in THESIS_NAMES]):
        raise UserError("the table has none of the thesis's columns; leave out --features thesis")
    return known


def meaning_of(name: str) -> str:
    """A column's description as plain text; empty for a column that is not ours."""
    return re.sub(_LINK, r"\1", BY_NAME[name].meaning).replace("`", "") if name in BY_NAME else ""


def explanation_of(name: str) -> str:
    """A column's description with what it is measured on and its unit, so that it stands alone."""
    if name not in BY_NAME:
        return ""
    unit, meaning = BY_NAME[name].unit, meaning_of(name)
    scope, scale = _SCOPES.get(_GROUP_OF[name]), _SCALES.get(unit, f"In {unit}.")
    return " ".join(filter(None, (scope and f"{scope}:", meaning, scale)))


def is_flag(name: str) -> bool:
    """Whether this is one of our columns of true or false."""
    return name in BY_NAME and BY_NAME[name].type is bool


def place_of(name: str) -> str | None:
    """`home page` or `feed`, for one of our columns that is measured on that alone."""
    places = {_SCOPES["HTML"]: "home page", _SCOPES["Feed"]: "feed"}
    return places.get(_SCOPES.get(_GROUP_OF.get(name, ""), ""))


def phrase_for(name: str) -> str:
    """What a column measures, in a few words: the start of its description, or else its name."""
    first = re.split(
        r"\.(?: |$)|[:;] |, (?:such as|as in|by|which|that is|in|each|whatever) ", meaning_of(name)
    )[0]
    return (
        first[0].lower() + first[1:] if first[1:2].islower() or first[1:2] == " " else first or name
    )
