"""The columns that each model reads, the way that each may count, and how it is put in words.

No input tells the engine, the host, the language or the year, and none can count against the way
that is given here. So a model cannot learn that spam is young, or made with one generator.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

Curve = Callable[[float], float]


@dataclass(frozen=True)
class ModelInput:
    """One column as a model reads it."""

    column: str
    sign: int
    """1 if more of it can only raise the model's answer, and -1 if it can only lower it."""
    curve: Curve = math.sqrt
    high: str = ""
    """A sentence for a high value, which `{}` stands for."""
    low: str = ""
    prior: float | None = None
    """For a rare sign, whose curve runs from 0 to 1: its weight before any example is seen."""

    lack_weight: float = 1
    """How much a low value counts, beside a high one."""
    excused: tuple[str, ...] = ()
    """The forms of post that it does not count against, since it is no part of them."""

    def turned(self) -> "ModelInput":
        return replace(self, sign=-self.sign)


_IMPERSONAL = ("poem", "photo", "fiction")
"""Forms that need not speak of their writer."""
_SOURCELESS = (*_IMPERSONAL, "recipe")
_BRIEF = ("poem", "photo", "links")
"""Forms that are no better for being long."""
_NO_PROSE = (*_BRIEF, "recipe")


def _human(
    column: str,
    curve: Curve = math.sqrt,
    high: str = "",
    low: str = "",
    excused: tuple[str, ...] = _IMPERSONAL,
) -> ModelInput:
    """A sign of a person. Many people lack each of them, so its lack counts for little."""
    return ModelInput(column, -1, curve, high, low, lack_weight=0.4, excused=excused)


def _ramp(start: float, full: float) -> Curve:
    return lambda value: min(1.0, max(0.0, (value - start) / (full - start)))


def _log(value: float) -> float:
    return math.log1p(max(0.0, value))


def _log_between(least: float, most: float) -> Curve:
    return lambda value: _log(min(max(value, least), most))


_FIRST_PERSON = _human("writing_first_person_rate", low='The writer hardly ever says "I"')
_EXPERIENCE = _human(
    "writing_experience_rate",
    high="It tells of the writer's own experience",
    low="Nothing in it is told at first hand",
)
_ASIDES = _human(
    "writing_aside_rate", high="It has a personal voice", low="It has no asides and no doubts"
)
_STOCK = ModelInput("writing_stock_phrase_rate", 1, high="It is full of a chatbot's stock phrases")
_STRUCTURE = ModelInput(
    "writing_stock_structure_share", 1, float, high="{:.0%} of its posts have a chatbot's layout"
)
_STYLE = ModelInput("writing_machine_style", 1, float, high="Its wording is like a chatbot's")
_SAME_LENGTH = ModelInput(
    "writing_length_variation", -1, low="Its posts are all about equally long", excused=_NO_PROSE
)
_SEARCH_TITLES = ModelInput(
    "writing_search_title_share", 1, high="{:.0%} of its titles are made for search engines"
)
_CITED = _human(
    "writing_mean_cited_sites",
    _log_between(0, 10),
    high="A post cites {:.0f} other sites on average",
    low="Its posts cite no sources",
    excused=_SOURCELESS,
)
_CITING = _human(
    "writing_citing_share",
    float,
    high="Nearly every post links to its sources",
    excused=_SOURCELESS,
)
_LEAKS = ModelInput(
    "writing_leak_count", 1, _ramp(0, 2), "A chat or a prompt shows in a post", prior=4
)
_DECLARED = ModelInput(
    "writing_declares_machine", 1, float, "It says that a machine writes it", prior=5
)
_FLOOD = ModelInput(
    "writing_daily_words", 1, _ramp(1_500, 6_000), "It publishes {:,.0f} words a day", prior=2
)
_LONG_TITLES = ModelInput("writing_title_mean_words", 1, _log)
_EVEN_TITLES = ModelInput("writing_title_variation", -1, float, low="Its titles are all cut alike")

SPAM = (
    *(_FIRST_PERSON, _EXPERIENCE, _ASIDES, _STOCK, _STRUCTURE, _STYLE, _SAME_LENGTH),
    *(_SEARCH_TITLES, _CITED, _CITING, _LEAKS, _DECLARED, _FLOOD, _LONG_TITLES, _EVEN_TITLES),
    ModelInput(
        "writing_shared_phrase_share",
        1,
        high="Its posts share {:.0%} of their phrases",
        excused=("recipe",),
    ),
    ModelInput(
        "writing_rewritten_title_share", 1, high="{:.0%} of its titles are rewrites of others"
    ),
    ModelInput(
        "production_repeated_heading_share",
        1,
        high="Its posts have the same headings",
        excused=("recipe",),
    ),
    ModelInput("post_code_share", -1, lack_weight=0),
    ModelInput("writing_sales_rate", 1, high="It talks much of buying and of offers"),
    ModelInput("spam_repeated_phrase_share", 1, high="Its home page keeps repeating itself"),
    ModelInput(
        "coherence_post_pair_cosine", 1, high="Its posts say much the same", excused=("recipe",)
    ),
    _human("link_outgoing_host_count", _log, low="It links to hardly anyone", excused=()),
    ModelInput(
        "writing_vice_share",
        1,
        _ramp(0.03, 0.3),
        "{:.0%} of its posts are on gambling, pills or the like",
        prior=6,
    ),
    ModelInput(
        "writing_foreign_post_count",
        1,
        _ramp(0.5, 3),
        "{:.0f} posts push things that the blog is not about",
        prior=3,
    ),
    ModelInput(
        "commerce_affiliate_link_count", 1, _ramp(1, 12), "It has {:.0f} affiliate links", prior=2
    ),
    ModelInput("commerce_has_ads", 1, float, "It shows ads", prior=0.5),
    ModelInput("spam_hidden_link_count", 1, _ramp(2, 10), "It hides {:.0f} links", prior=2),
    ModelInput("spam_has_doorway", 1, float, "It sends its readers on to another site", prior=1),
)
MACHINE = (
    *(_FIRST_PERSON, _EXPERIENCE, _ASIDES, _STOCK, _STRUCTURE, _STYLE, _SAME_LENGTH),
    *(_SEARCH_TITLES, _CITED, _CITING, _LEAKS, _DECLARED, _FLOOD, _LONG_TITLES, _EVEN_TITLES),
    _human("link_outgoing_host_count", _log, excused=()),
    ModelInput("writing_median_length", 1, _log_between(0, 600)),
)
WRITING = (
    *(k.turned() for k in (_EXPERIENCE, _ASIDES, _STYLE, _CITED, _CITING)),
    _LONG_TITLES,
    ModelInput(
        "writing_median_length",
        1,
        _log_between(30, 5_000),
        high="Its posts are long, about {:,.0f} words",
        low="Its posts are short, about {:,.0f} words",
        excused=_BRIEF,
    ),
    ModelInput("writing_long_length", 1, _log_between(30, 5_000), excused=_BRIEF),
    ModelInput(
        "writing_paragraph_length",
        1,
        _log_between(0, 100),
        high="It is written in full paragraphs",
        low="It has notes and lists more than prose",
        excused=(*_NO_PROSE, "fiction"),
    ),
    _human(
        "writing_own_link_share", float, high="Its posts refer to each other", excused=_SOURCELESS
    ).turned(),
    ModelInput("post_question_share", 1, excused=_NO_PROSE),
    ModelInput(
        "post_word_variety", 1, float, low="Its wording is repetitive", excused=("poem", "recipe")
    ),
    ModelInput("post_code_share", -1, float, high="{:.0%} of its posts is code"),
    ModelInput("post_main_text_share", 1, float, excused=_BRIEF),
    ModelInput("feed_entry_count", 1, _log_between(1, 10), low="It has few posts"),
    ModelInput("production_stock_post_count", -1, high="It still has an engine's sample post"),
    ModelInput("production_placeholder_count", -1, high="It still has its theme's sample text"),
    ModelInput("writing_shared_phrase_share", -1, excused=("recipe",)),
)
QUALITY = (
    ModelInput("judged_writing", 1, float),
    ModelInput("activity_last_post_age_days", -1, _log_between(30, 3_650)),
    ModelInput("activity_recent_months", 1, _log),
    ModelInput("activity_recent_words", 1, _log_between(0, 100_000)),
    ModelInput("lifetime_active_year_count", 1, _log),
)
INPUTS = {"spam": SPAM, "machine": MACHINE, "writing": WRITING, "quality": QUALITY}
