"""Judge a blog by its columns: four additive models, and the kind of site that follows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from blogquality.features.judgement.inputs import INPUTS, ModelInput

Row = Mapping[str, Any]
Weights = Mapping[str, Any]
KINDS = ("personal", "organisation", "portfolio", "placeholder", "machine", "spam")
SUSPECTED = 0.7
"""The probability from which a blog is called spam or machine. To wrong a person costs most."""
DOUBTED = 0.5
"""From this probability on, a blog is not called anything, and not recommended either."""
ABANDONED_DAYS = 730
_LEAST_WORDS, _PLACEHOLDER_WORDS = 100, 250
_MAX_DEVIATIONS = 2.5
_LEAST_QUALITY = 0.15
_LEAST_EVIDENCE = 1.5
"""What the signs of a farm must add to the log odds. The mere lack of a voice is not enough."""
_PRONOUN_FACTORS = dict.fromkeys(("zh", "ja", "es", "it", "pt", "pl", "ru"), 3)
"""These languages leave the pronoun out."""


@dataclass
class Judgement:
    """What the models say of one blog. With too little to go on, a value is None."""

    kind: str | None = None
    spam: float | None = None
    machine: float | None = None
    writing: float | None = None
    quality: float | None = None
    effects: dict[str, list[tuple[ModelInput, float]]] = field(default_factory=dict)
    """For each model, how far each input has moved its answer."""


def scaled(each: ModelInput, value: Any, centre: float, spread: float) -> float:
    """An input as a model sees it. An unknown value is taken for a usual one."""
    if value is None:
        return 0.0
    deviations = max(-_MAX_DEVIATIONS, min(_MAX_DEVIATIONS, (each.curve(value) - centre) / spread))
    return deviations * (each.lack_weight if deviations < 0 else 1)


def comparable(row: Row) -> Row:
    """The row with its counts of "I" as they would be in English."""
    factor = _PRONOUN_FACTORS.get(row["language"], 1)
    names = ("writing_first_person_rate", "writing_experience_rate")
    return {**row, **{name: factor * row[name] for name in names if row[name] is not None}}


def judge(row: Row, weights: Weights) -> Judgement:
    """`row` has the columns that the models read, with None for what is unknown."""
    result, row = Judgement(), comparable(row)

    def answer(model: str, values: Row) -> float:
        terms = weights[model]["terms"]
        result.effects[model] = [
            (k, terms[k.column][0] * scaled(k, values[k.column], *terms[k.column][1:]))
            for k in INPUTS[model]
        ]
        total: float = weights[model]["intercept"] + sum(k for _, k in result.effects[model])
        signs = (effect for k, effect in result.effects[model] if k.lack_weight == 1 and effect > 0)
        if model in ("spam", "machine") and sum(signs) < _LEAST_EVIDENCE:
            total = min(total, 0)
        return 1 / (1 + math.exp(-total))

    has_text = (row["writing_word_count"] or 0) >= _LEAST_WORDS
    if has_text or row["writing_search_title_share"] is not None:
        result.spam = answer("spam", row)
    if has_text:
        result.machine = answer("machine", row)
    result.kind = _kind(row, result, has_text=has_text)
    if has_text or result.kind in ("placeholder", "spam"):
        own = 1 - (result.spam or 0)
        result.writing = own * answer("writing", row)
        worth = answer("quality", {**row, "judged_writing": result.writing})
        result.quality = own**4 * (_LEAST_QUALITY + (1 - _LEAST_QUALITY) * worth)
    return result


def _kind(row: Row, result: Judgement, *, has_text: bool) -> str | None:
    spam, machine = result.spam or 0, result.machine or 0
    if _is_placeholder(row) and not row["writing_vice_share"]:
        return "placeholder"
    if machine >= SUSPECTED or (spam >= SUSPECTED and machine >= DOUBTED):
        return "machine"
    if spam >= SUSPECTED:
        return "spam"
    if not has_text or max(spam, machine) >= DOUBTED:
        return None
    alone, together = row["writing_first_person_rate"], row["writing_we_rate"] or 0
    authors = max(row["feed_author_count"] or 0, row["lifetime_author_count"] or 0)
    if alone is not None and alone < 3 and authors >= 3 and together >= 3:
        return "organisation"
    if (row["writing_portfolio_share"] or 0) > 0.5:
        return "portfolio"
    if (row["writing_firm_count"] or 0) >= 2 and (alone or 0) < together / 2:
        return "organisation"
    return "personal"


def _is_placeholder(row: Row) -> bool:
    """Only where the feed was read, and its posts could be: what failed to load is not empty."""
    if row["feed_entry_count"] is None:
        return False
    posts = max(row["feed_entry_count"], row["lifetime_post_count"] or 0)
    if (row["writing_test_title_share"] or 0) > 0.5 and 1 < posts < 10:
        return True
    if (row["writing_word_count"] or 0) >= _PLACEHOLDER_WORDS:
        return False
    stock = row["production_stock_post_count"] or 0
    is_read = bool(row["post_sampled_count"]) or posts == stock
    is_empty = (row["writing_word_count"] or 0) < _LEAST_WORDS or stock
    return is_read and bool(is_empty) and posts - stock <= 4


_READ_FOR_KIND = (
    "writing_we_rate feed_author_count lifetime_author_count feed_entry_count lifetime_post_count "
    "post_sampled_count writing_portfolio_share writing_firm_count "
    "writing_test_title_share language"
).split()
_READ_BY_MODELS = {each.column for inputs in INPUTS.values() for each in inputs}
COLUMNS_READ = tuple(sorted(_READ_BY_MODELS.union(_READ_FOR_KIND) - {"judged_writing"}))
