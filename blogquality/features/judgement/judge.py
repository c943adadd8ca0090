"""Judge a blog by its columns: four additive models, and the kind of site that follows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from blogquality.features.judgement.inputs import INPUTS, REPETITION, ModelInput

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
_MAX_EMPHASIS = {"spam": 1.2, "machine": 1.2, "writing": 2, "quality": 2}
"""How much more an input may count in place of unknown ones. With higher limits for suspicions,
people's blogs are doubted more often once the signs that need word lists are hidden."""
_LEAST_QUALITY = 0.15
_LEAST_EVIDENCE = 1.5
"""What the signs of a farm must add to the log odds. The mere lack of a voice is not enough."""
_MAX_REPETITION = 2.5
"""What all measures of repetition together may add to the log odds of spam."""
SUSPICIONS = ("spam", "machine")
"""The models whose high answers are bad for a blog."""
_FAIR_WRITING, _LEAST_LENGTH = 0.4, 150
"""Below this `judged_writing`, or with even its longer posts under so many words, a blog's quality
shrinks towards the least, however active it is."""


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


def deviation(each: ModelInput, value: float, centre: float, spread: float) -> float:
    """How far a value lies from the mean, in standard deviations and within limits."""
    deviations = max(-_MAX_DEVIATIONS, min(_MAX_DEVIATIONS, (each.curve(value) - centre) / spread))
    return deviations * (each.lack_weight if deviations < 0 else 1)


def favour(model: str, each: ModelInput) -> int:
    """1 if more of an input is good for a blog, and -1 if it is bad."""
    return -each.sign if model in SUSPICIONS else each.sign


def scaled(model: str, each: ModelInput, row: Row, scale: Sequence[float]) -> float:
    """An input as a model sees it. `scale` has its mean, its spread, and its neutral deviation.

    That is the mean deviation, or 0 if that is kinder. It stands for an unknown value, and for a
    worse one as far as the blog's posts are of forms that are excused.
    """
    centre, spread, neutral = scale
    if (value := row[each.column]) is None:
        return neutral
    own = deviation(each, value, centre, spread)
    if (own - neutral) * favour(model, each) >= 0:
        return own
    return own + (neutral - own) * _share_of(each.excused, row)


def _effects(model: str, row: Row, terms: Weights) -> list[tuple[ModelInput, float]]:
    """How far each input moves a model's answer.

    The weight of what is unknown or excused goes to the other inputs. Otherwise a poet, or a blog
    in a language without word lists, could only ever be middling. Rare signs keep their weights.
    """
    graded = {k: abs(terms[k.column][0]) for k in INPUTS[model] if k.prior is None}
    applying = math.fsum(
        weight * (1 - _share_of(k.excused, row))
        for k, weight in graded.items()
        if row[k.column] is not None
    )
    total, most = math.fsum(graded.values()), _MAX_EMPHASIS[model]
    emphasis = total / applying if applying * most > total else most
    effects = []
    for each in INPUTS[model]:
        weight, *scale = terms[each.column]
        neutral, value = scale[-1], scaled(model, each, row, scale)
        if each in graded:
            value = neutral + emphasis * (value - neutral)
        effects.append((each, weight * value))
    repeated = {k: effect for k, effect in effects if k in REPETITION and effect > 0}
    share = _MAX_REPETITION / max(_MAX_REPETITION, math.fsum(repeated.values()))
    return [(k, effect * share if k in repeated else effect) for k, effect in effects]


def _share_of(forms: Sequence[str], row: Row) -> float:
    return min(1.0, math.fsum(row[f"writing_{form}_share"] or 0 for form in forms))


def judge(row: Row, weights: Weights) -> Judgement:
    """`row` has the columns that the models read, with None for what is unknown."""
    result = Judgement()

    def answer(model: str, values: Row) -> float:
        result.effects[model] = _effects(model, values, weights[model]["terms"])
        total: float = weights[model]["intercept"] + sum(k for _, k in result.effects[model])
        signs = (effect for k, effect in result.effects[model] if k.lack_weight == 1 and effect > 0)
        if model in SUSPICIONS and sum(signs) < _LEAST_EVIDENCE:
            total = min(total, 0)
        return 1 / (1 + math.exp(-total))

    has_text = (row["writing_word_count"] or 0) >= _LEAST_WORDS
    if has_text or row["writing_search_title_share"] is not None or row["writing_vice_share"]:
        result.spam = answer("spam", row)
    if has_text:
        result.machine = answer("machine", row)
    result.kind = _kind(row, result, has_text=has_text)
    if has_text or result.kind in ("placeholder", "spam"):
        own = 1 - (result.spam or 0)
        result.writing = own * answer("writing", row)
        worth = answer("quality", {**row, "judged_writing": result.writing})
        worth *= _substance(row, result.writing)
        result.quality = own**4 * (_LEAST_QUALITY + (1 - _LEAST_QUALITY) * worth)
    return result


def _substance(row: Row, writing: float) -> float:
    """1, or less for a blog that gives a reader little. A poem may be as short as it likes."""
    length, poems = row["writing_long_length"], _share_of(["poem"], row)
    enough = 1 if length is None else min(1, poems + length / _LEAST_LENGTH)
    return float(min(writing / _FAIR_WRITING, enough))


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
    if (row["writing_firm_count"] or 0) >= 2 and alone is not None and alone < together / 2:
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


_READ_BY_RULES = (
    "writing_we_rate feed_author_count lifetime_author_count feed_entry_count lifetime_post_count "
    "post_sampled_count writing_portfolio_share writing_firm_count "
    "writing_test_title_share writing_long_length"
).split()
_READ_BY_MODELS = {each.column for inputs in INPUTS.values() for each in inputs}
_FORM_SHARES = {
    f"writing_{form}_share" for inputs in INPUTS.values() for k in inputs for form in k.excused
}
COLUMNS_READ = tuple(
    sorted({*_READ_BY_MODELS, *_READ_BY_RULES, *_FORM_SHARES} - {"judged_writing"})
)
