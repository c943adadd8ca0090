"""The columns that each model reads, and the way that each may count.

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
    prior: float | None = None
    """For a rare sign, whose curve runs from 0 to 1: its weight before any example is seen."""

    lack_weight: float = 1
    """How much a low value counts, beside a high one."""
    excused: tuple[str, ...] = ()
    """The forms of post that it does not count against, since it is no part of them."""

    def turned(self) -> "ModelInput":
        return replace(self, sign=-self.sign)


_IMPERSONAL = ("poem", "fiction")
"""Forms that need not speak of their writer."""
_SOURCELESS = (*_IMPERSONAL, "recipe", "photo")
_BRIEF = ("poem", "photo", "links")
"""Forms that are no better for being long."""
_NO_PROSE = (*_BRIEF, "recipe")


def _human(
    column: str, curve: Curve = math.sqrt, excused: tuple[str, ...] = _IMPERSONAL
) -> ModelInput:
    """A sign of a person. Many people lack each of them, so its lack counts for little."""
    return ModelInput(column, -1, curve, lack_weight=0.4, excused=excused)


def _ramp(start: float, full: float) -> Curve:
    return lambda value: min(1.0, max(0.0, (value - start) / (full - start)))


def _log(value: float) -> float:
    return math.log1p(max(0.0, value))


def _log_between(least: float, most: float) -> Curve:
    return lambda value: _log(min(max(value, least), most))


_FIRST_PERSON = _human("writing_first_person_rate")
_EXPERIENCE = _human("writing_experience_rate")
_ASIDES = _human("writing_aside_rate")
_STOCK = ModelInput("writing_stock_phrase_rate", 1)
_STRUCTURE = ModelInput("writing_stock_structure_share", 1, float)
_STYLE = ModelInput("writing_machine_style", 1, float)
_SAME_LENGTH = ModelInput("writing_length_variation", -1, excused=("poem", "recipe"))
_SEARCH_TITLES = ModelInput("writing_search_title_share", 1)
_CITED = _human("writing_mean_cited_sites", _log_between(0, 10), excused=_SOURCELESS)
_CITING = _human("writing_citing_share", float, excused=_SOURCELESS)
_LEAKS = ModelInput("writing_leak_count", 1, _ramp(0, 2), prior=4)
_DECLARED = ModelInput("writing_declares_machine", 1, float, prior=5)
_FLOOD = ModelInput("writing_daily_words", 1, _ramp(1_500, 6_000), prior=2)
_LONG_TITLES = ModelInput("writing_title_length", 1, _log)
_EVEN_TITLES = ModelInput("writing_title_variation", -1, float)

REPETITION = (
    ModelInput("writing_shared_phrase_share", 1, excused=("recipe",)),
    ModelInput("writing_rewritten_title_share", 1),
    ModelInput("production_repeated_heading_share", 1, excused=("recipe",)),
    ModelInput("spam_repeated_phrase_share", 1),
    ModelInput("coherence_post_pair_cosine", 1, excused=("recipe",)),
)
"""One sign of spam, measured in five ways. A person's solved exercises or logs have it too."""

SPAM = (
    *(_FIRST_PERSON, _EXPERIENCE, _ASIDES, _STOCK, _STRUCTURE, _STYLE, _SAME_LENGTH),
    *(_SEARCH_TITLES, _CITED, _CITING, _LEAKS, _DECLARED, _FLOOD, _LONG_TITLES, _EVEN_TITLES),
    *REPETITION,
    ModelInput("post_code_share", -1, lack_weight=0),
    ModelInput("writing_sales_rate", 1),
    _human("link_outgoing_host_count", _log, excused=()),
    ModelInput("writing_vice_share", 1, _ramp(0.03, 0.3), prior=6),
    ModelInput("writing_foreign_post_count", 1, _ramp(0.5, 3), prior=3),
    ModelInput("commerce_affiliate_link_count", 1, _ramp(1, 12), prior=2),
    ModelInput("commerce_has_ads", 1, float, prior=0.5),
    ModelInput("spam_hidden_link_count", 1, _ramp(2, 10), prior=2),
    ModelInput("spam_has_doorway", 1, float, prior=1),
)
MACHINE = (
    *(_FIRST_PERSON, _EXPERIENCE, _ASIDES, _STOCK, _STRUCTURE, _STYLE, _SAME_LENGTH),
    *(_SEARCH_TITLES, _CITED, _CITING, _LEAKS, _DECLARED, _FLOOD, _LONG_TITLES, _EVEN_TITLES),
    _human("link_outgoing_host_count", _log, excused=()),
    ModelInput("writing_median_length", 1, _log_between(0, 600)),
)
WRITING = (
    *(k.turned() for k in (_EXPERIENCE, _ASIDES, _STYLE, _CITING)),
    _LONG_TITLES,
    ModelInput("writing_median_length", 1, _log_between(30, 5_000), excused=_BRIEF),
    ModelInput("writing_word_count", 1, _log_between(0, 1_000), excused=_NO_PROSE),
    ModelInput(
        "writing_paragraph_length", 1, _log_between(0, 100), excused=(*_NO_PROSE, "fiction")
    ),
    _human("writing_own_link_share", float, excused=_SOURCELESS).turned(),
    ModelInput("post_question_share", 1, excused=_NO_PROSE),
    ModelInput("post_word_variety", 1, float, excused=("poem", "recipe")),
    ModelInput("post_code_share", -1, float),
    ModelInput("post_main_text_share", 1, float, excused=_BRIEF),
    ModelInput("feed_entry_count", 1, _log_between(1, 10)),
    ModelInput("production_stock_post_count", -1),
    ModelInput("production_placeholder_count", -1),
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
