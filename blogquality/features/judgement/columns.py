"""The `judged_*` columns."""

from collections.abc import Iterable
from typing import Any

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.features.activity import post_dates
from blogquality.features.column import Column, Group
from blogquality.features.judgement.best_posts import as_cell, best_posts
from blogquality.features.judgement.facts import BlogFacts
from blogquality.features.judgement.judge import COLUMNS_READ, KINDS, Judgement, judge
from blogquality.features.judgement.keywords import keywords_of, names_of
from blogquality.features.judgement.reasons import SIGNS_SHOWN, reasons_for
from blogquality.features.judgement.suspicions import signs_of
from blogquality.features.judgement.topics import shipped_topics
from blogquality.features.judgement.weights import shipped
from blogquality.features.writing.reading import reading_of


def judgement_group(measured: Iterable[Group]) -> Group:
    """The columns that follow from those of the given groups."""
    by_name = {column.name: column for group in measured for column in group.columns}

    @once_per_blog
    def row_of(blog: Blog) -> dict[str, Any]:
        return {name: by_name[name].value(blog) for name in COLUMNS_READ}

    @once_per_blog
    def judged(blog: Blog) -> Judgement:
        return judge(row_of(blog), shipped())

    def facts(blog: Blog) -> BlogFacts:
        row = row_of(blog)
        return BlogFacts(
            value=lambda name: row[name] if name in row else by_name[name].value(blog),
            findings=lambda name: (find(blog) if (find := by_name[name].evidence) else None) or [],
            reading=reading_of(blog),
            last_post_at=max(post_dates(blog), default=None),
        )

    def named_posts(blog: Blog) -> str | None:
        if judged(blog).kind in ("spam", "machine", "placeholder"):
            return None
        return as_cell(best_posts(reading_of(blog), blog.url, shipped()))

    def probability(model: str, meaning: str) -> Column:
        def evidence(blog: Blog) -> list[str]:
            is_doubted = (getattr(judged(blog), model) or 0) >= SIGNS_SHOWN
            return signs_of(judged(blog), model, facts(blog)) if is_doubted else []

        return Column(
            f"judged_{model}",
            float,
            "0 to 1",
            meaning,
            lambda blog: _rounded(getattr(judged(blog), model)),
            evidence=evidence if model in ("spam", "machine") else None,
        )

    return Group(
        "Judgement",
        "What [the shipped models](judgement.md) make of the blog. Each is empty with too little "
        "to go on, and none depends on the other blogs of the collection.",
        (
            Column(
                "judged_kind",
                str,
                "",
                "The kind of site: `personal`, `organisation`, `portfolio`, `placeholder`, "
                "`machine` or `spam`. The last two are suspicions.",
                lambda blog: judged(blog).kind,
                values=KINDS,
            ),
            probability(
                "spam",
                "The probability that it is made for search engines or money, and not for readers.",
            ),
            probability("machine", "The probability that a language model writes most of it."),
            probability("writing", "What a reader gets from it, however old it is."),
            probability("quality", "How far it is worth following now."),
            Column(
                "judged_topic",
                str,
                "",
                "Its main [topic](judgement.md#topics).",
                lambda blog: shipped_topics().of(reading_of(blog)),
            ),
            Column(
                "judged_keywords",
                str,
                "",
                "Its commonest tags, and the subjects that recur in its titles and posts.",
                lambda blog: ", ".join(keywords_of(reading_of(blog), names_of(blog))),
            ),
            Column(
                "judged_reasons",
                str,
                "",
                "Its merits and faults, or the grounds of a suspicion, in sentences.",
                lambda blog: reasons_for(judged(blog), facts(blog)),
            ),
            Column(
                "judged_best_posts",
                str,
                "",
                "Up to three of its whole posts that `judged_writing`'s signs rate highest, as a "
                "JSON list of `title` and `url`.",
                named_posts,
            ),
        ),
    )


def _rounded(probability: float | None) -> float | None:
    return None if probability is None else round(probability, 4)
