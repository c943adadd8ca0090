"""Put a judgement into sentences about the blog."""

from collections.abc import Callable

from blogquality.features.judgement.inputs import ModelInput
from blogquality.features.judgement.judge import ABANDONED_DAYS, Judgement, Row

Findings = Callable[[str], list[str]]
"""Gives what the crawl found behind a column."""
_SIGNS, _MERITS = 4, 2
_LEAST_SIGN, _LEAST_MERIT = 0.4, 0.08
_FINDING_CHARS = 70
_LONG_KEPT_YEARS = 3


def reasons_for(result: Judgement, row: Row, findings: Findings) -> str:
    if result.kind in ("spam", "machine"):
        what = "spam" if result.kind == "spam" else "machine-written"
        sentences = [f"Suspected to be {what}", *signs_of(result, result.kind, row, findings)]
    elif result.kind == "placeholder":
        sentences = ["It seems to have been set up and left: it has little but samples and tests"]
    else:
        sentences = _on_writing(result, row)
        if max(result.spam or 0, result.machine or 0) >= 0.3:
            sentences += [
                "It has some marks of a farm",
                *signs_of(result, "spam", row, findings)[:2],
            ]
    return " ".join(f"{k}." for k in (*sentences, _activity(row)) if k)


def _on_writing(result: Judgement, row: Row) -> list[str]:
    """What has counted most: its merits, and then its faults."""
    if result.writing is None:
        return ["There is too little text to judge"]
    effects = sorted(result.effects["writing"], key=lambda each: -abs(each[1]))
    said = [(_sentence(k, effect, row), effect) for k, effect in effects]
    strongest = [(k, effect) for k, effect in said if k and abs(effect) >= _LEAST_MERIT][:_MERITS]
    merits, faults = ([k for k, effect in strongest if effect * sign > 0] for sign in (1, -1))
    if merits and faults:
        faults[0] = f"But {faults[0][0].lower()}{faults[0][1:]}"
    return merits + faults


def signs_of(result: Judgement, model: str, row: Row, findings: Findings) -> list[str]:
    """What has raised a suspicion, with examples. What a blog has comes before what it lacks."""
    raising = [each for each in result.effects.get(model, ()) if each[1] >= _LEAST_SIGN]
    sentences, shown = [], set[str]()
    for each, effect in sorted(raising, key=lambda k: (k[0].sign < 0, -k[1])):
        if sentence := _sentence(each, effect, row):
            example = next((k for k in findings(each.column) if k not in shown), "")
            shown.add(example)
            cut = example if len(example) <= _FINDING_CHARS else example[:_FINDING_CHARS] + "…"
            sentences.append(f"{sentence} ({cut})" if cut else sentence)
    return sentences[:_SIGNS]


def _sentence(each: ModelInput, effect: float, row: Row) -> str:
    is_high = effect * each.sign > 0
    if (value := row[each.column]) is None or (is_high and not value):
        return ""
    if each.column.endswith(("_words", "_length")):  # from a few posts, so two digits are plenty
        value = float(f"{value:.2g}")
    return (each.high if is_high else each.low).format(value)


def _activity(row: Row) -> str:
    days, posts = row["activity_last_post_age_days"], row["lifetime_post_count"]
    if days is None:
        return ""
    if days < 46:
        last = "within the last weeks"
    elif days <= ABANDONED_DAYS:
        last = f"{days / 30.4:.0f} months ago"
    else:
        last = f"{days / 365.25:.0f} years ago"
    if (posts or 0) < 2:
        return f"Its last post came {last}"
    if (years := row["lifetime_active_year_count"] or 0) >= _LONG_KEPT_YEARS:
        return (
            f"It has posted in {years} different years; the last of its {posts:,} posts came {last}"
        )
    return f"The last of its {posts:,} posts came {last}"
