"""A collection's two tables at one moment, with each blog's score and verdict."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from blogquality.analysis.changes.timeline import key_for
from blogquality.analysis.curation.rules import BlogCheck, check_blog, read_rules
from blogquality.analysis.curation.shortlist import STATUS_COLUMNS, status_of
from blogquality.analysis.learning.labels import leaning_of
from blogquality.analysis.learning.model import Model
from blogquality.api.judging import LateCells, with_judgement
from blogquality.api.labelling import Labelling
from blogquality.api.scoring import listed_reasons
from blogquality.errors import UserError
from blogquality.exports.selection import plain_rows
from blogquality.extract import urls
from blogquality.features.status import ENDED, site_status
from blogquality.storage.index.store import Index
from blogquality.tables.declared import OF_A_MODEL


class BlogTable:
    """A collection's blogs and rejections in memory, to be filtered, sorted and labelled.

    It reads the two tables that have been loaded into the index, and gives each blog its score and
    its verdict by the rules. If the model cannot be used, `problem` says why. The score is the
    probability of the review's good label if the model knows that. `judged` has each blog's
    `status` on the shortlist, which goes by its label, and by the rules if a file gave them. `late`
    fills in the judgement of rows that were crawled without.
    """

    def __init__(
        self,
        index: Index,
        review: Labelling,
        model: Path | None,
        rules: Path | None,
        late: LateCells | None = None,
    ) -> None:
        self.rejected, blogs = (_frame(index, name) for name in ("rejected_rows", "feature_rows"))
        self._review, blogs = review, with_judgement(blogs, late) if late else blogs
        self.rules = read_rules(rules, blogs)
        self.numeric = [k for k in blogs if blogs[k].dtype == float and k not in OF_A_MODEL]
        self._numbers = blogs[self.numeric].to_numpy()
        self.model: Model | None = None
        self.problem: str | None = None
        self.stored_positive: str | None = None
        self.is_low_score_good = False
        """Whether the model scores an unwanted label, such as `spam`, that was not called good."""
        scores = blogs.get("score", np.nan)
        try:
            if model:
                loaded = Model.load(model)
                self.stored_positive = loaded.positive_class
                if review.good in loaded.classes:
                    loaded.positive = loaded.classes.index(review.good)
                else:
                    best = max(map(leaning_of, loaded.classes))
                    self.is_low_score_good = leaning_of(loaded.positive_class) < min(0, best)
                scores, self.model = loaded.predict_scores(blogs), loaded
        except UserError as error:
            self.problem = str(error)
        read = {*STATUS_COLUMNS, *(rule.column for rule in self.rules)}
        cells = records(blogs.reindex(columns=list(read)))
        checks = [self.check(row) for row in cells]
        blogs = self.blogs = blogs.copy().assign(
            score=scores,
            verdict=pd.Series([check.verdict for check in checks], dtype=object),
            site_status=pd.Series(map(site_status, cells), dtype=object),
        )
        self.is_ended = blogs["site_status"].isin(ENDED).to_numpy(bool)
        self._statuses: list[tuple[str, str]] = []
        """Each blog's status on the shortlist, and what that is if its label rejects it."""
        for row, check in zip(cells, checks, strict=True):
            failed = check.failed if rules else []
            self._statuses.append((status_of(row, failed), status_of(row, is_rejected=True)))
        self.judged = blogs.reindex(columns=[*STATUS_COLUMNS, "judged_topic", "judged_reasons"])
        statuses = map(self._status, range(len(blogs)), blogs["url"], blogs["label"])
        self.judged["status"] = pd.Series(statuses, dtype=object)
        self._rows = {key_for(seed): n for n, seed in enumerate(blogs["seed"])}
        self._rows |= {urls.identity(url): n for n, url in enumerate(blogs["url"])}
        self._searched = (blogs["title"].fillna("") + " " + blogs["url"]).astype(str).str.casefold()
        self.is_reviewed = np.array([review.reviewed.has(url) for url in blogs["url"]], bool)

    @property
    def labels(self) -> list[str]:
        """Those that the blogs have, and those that the model knows."""
        return [*self.blogs["label"].dropna().unique(), *(self.model.classes if self.model else ())]

    @property
    def label_counts(self) -> dict[str, int]:
        """How many blogs have each label, the commonest first."""
        return dict(self.blogs["label"].value_counts().to_dict())

    @property
    def has_judgement(self) -> bool:
        return bool(self.judged["judged_reasons"].notna().any())

    def row_of(self, key: str) -> int | None:
        """The number of the row of the blog whose URL or seed has this key, or None."""
        return self._rows.get(key)

    def blog(self, n: int) -> dict[str, Any]:
        return records(self.blogs.iloc[[n]])[0]

    def relabel(self, n: int) -> None:
        """Take over a row's label from the review, after it was given or taken back."""
        url, seed, label = (self.blogs.at[n, name] for name in ("url", "seed", "label"))
        self.blogs.at[n, "label"] = self._review.reviewed.label(url, seed, label) or None
        self.is_reviewed[n] = self._review.reviewed.has(url)
        self.judged.at[n, "status"] = self._status(n, url, self.blogs.at[n, "label"])

    def _status(self, n: int, url: str, label: object) -> str:
        return self._statuses[n][self._review.rejects(url, label)]

    def has_ended(self, url: str) -> bool:
        """Whether the collection has a blog at this URL that is dead, parked or hijacked."""
        n = self.row_of(key_for(url))
        return n is not None and bool(self.is_ended[n])

    def check(
        self, row: Mapping[Any, Any], evidence: Mapping[str, list[str]] | None = None
    ) -> BlogCheck:
        return check_blog(self.rules, row, evidence)

    def reasons(self, row: Mapping[str, Any]) -> list[str]:
        """The reasons for a blog's score: the model's, or else those from the crawl."""
        said = self.model.score_one(row)[1] if self.model else row.get("score_reasons")
        return listed_reasons(said)

    def for_export(self, rows: Sequence[int]) -> pd.DataFrame:
        """Some rows, with reasons that are those of their scores, and the label that is scored."""
        frame = self.blogs.loc[list(rows)]
        if not self.model:
            return frame
        scored = self.model.score(frame)
        return frame.assign(
            score=[score for score, _ in scored],
            score_reasons=[reasons for _, reasons in scored],
            score_label=self.model.positive_class,
        )

    def percentiles(self, n: int) -> dict[str, float]:
        """For each of a row's numbers, the share of known values below it. Ties count half."""
        numbers, own = self._numbers, self._numbers[n]
        below = sum(k.sum(axis=0, dtype=np.int32) for k in (numbers < own, numbers <= own)) / 2
        shares = below / self._known_counts
        return {
            k: share
            for k, share, v in zip(self.numeric, shares, own, strict=True)
            if not np.isnan(v)
        }

    @cached_property
    def _known_counts(self) -> Any:
        return np.maximum(1, np.count_nonzero(~np.isnan(self._numbers), axis=0))

    def cells(self, name: str) -> pd.Series:
        """A column of text, or the blogs' `status`, with `-` for an empty cell."""
        return (self.judged if name in self.judged else self.blogs)[name].astype(object).fillna("-")

    def select(
        self,
        words: str,
        equal: Mapping[str, str],
        least: float | None,
        sort: str,
        *,
        ascending: bool,
    ) -> pd.Index:
        """The numbers of the rows that pass some filters, in order.

        All `words` must be in the title or URL, and the score must be `least` or more. `equal` has
        the wanted cells by column, with `-` for an empty one. In an order of merit, blogs that
        have ended come last.
        """
        blogs, kept = self.blogs, np.ones(len(self.blogs), bool)
        for word in words.casefold().split():
            kept &= self._searched.str.contains(word, regex=False).to_numpy(bool)
        for name, value in equal.items():
            kept &= (self.cells(name) == value).to_numpy(bool)
        if least is not None:
            kept &= (blogs["score"] >= least).to_numpy(bool)
        column = (blogs if sort in blogs else self.judged)[sort][kept]
        keys = column if column.dtype == float else column.str.casefold()
        order = keys.sort_values(ascending=ascending, kind="stable").index
        if sort in ("score", "judged_quality"):
            return order[np.argsort(self.is_ended[order], kind="stable")]
        return order

    def select_rejected(self, reason: str, typed: str) -> pd.DataFrame:
        """The rejections for a reason whose URL contains a text. An empty one allows any."""
        frame = self.rejected
        kept = frame["reason"] == reason if reason else pd.Series(True, frame.index)
        if typed:
            parts = {typed.casefold(), key_for(typed).casefold()}
            kept &= np.array([any(k in text for k in parts) for text in self._rejected_texts], bool)
        return frame[kept]

    def rejection_of(self, key: str) -> dict[str, Any] | None:
        """The rejection of the seed that has this key, or that led to a URL with it."""
        n = next((n for n, keys in enumerate(self._rejected_keys) if key in keys), None)
        return None if n is None else records(self.rejected.iloc[[n]])[0]

    @cached_property
    def _rejected_keys(self) -> list[list[str]]:
        pairs = self.rejected[["seed", "url"]].fillna("").to_numpy().tolist()
        return [[key_for(url) for url in pair if url] for pair in pairs]

    @cached_property
    def _rejected_texts(self) -> list[str]:
        pairs = zip(self.rejected["seed"].fillna(""), self._rejected_keys, strict=True)
        return [" ".join([seed, *keys]).casefold() for seed, keys in pairs]

    def to_review(self, equal: Mapping[str, str]) -> np.ndarray:
        """The rows with these cells that are not yet reviewed, unlabelled ones first.

        With scores, those nearest to 0.5 lead. Without, the order is the shortlist's. Blogs that
        have ended come last.
        """
        doubt = (self.blogs["score"] - 0.5).abs().fillna(0).to_numpy()
        is_aside = (self.judged["status"] != "shortlist").to_numpy()
        merit = self.judged["judged_quality"].astype(float).fillna(0).to_numpy()
        is_labelled = self.blogs["label"].notna().to_numpy()
        order = np.lexsort((-merit, is_aside, doubt, is_labelled, self.is_ended))
        waiting = ~self.is_reviewed
        for name, value in equal.items():
            waiting &= (self.cells(name) == value).to_numpy(bool)
        queue: np.ndarray = order[waiting[order]]
        return queue


def _frame(index: Index, table: str) -> pd.DataFrame:
    """One of the index's tables as a data frame, with the types that `read_table` gives."""
    with index.db.cursor() as cursor:
        frame = cursor.sql(f"FROM {table}").to_arrow_table().to_pandas()
    if "captured_at" in frame:
        frame["captured_at"] = frame["captured_at"].dt.strftime("%Y-%m-%dT%H:%M:%SZ")
        kinds = {row["column_name"]: row["column_type"] for row in index.rows(f"DESCRIBE {table}")}
        return frame.astype(
            {k: float if v in ("BIGINT", "DOUBLE", "BOOLEAN") else object for k, v in kinds.items()}
        )
    return frame.astype(object)


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A frame's rows as dictionaries, with None for what is unknown."""
    names = list(frame)
    return [dict(zip(names, row, strict=True)) for row in plain_rows(frame)]
