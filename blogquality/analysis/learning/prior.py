"""Where a model starts before it has seen a label: the shipped judgement."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from blogquality.analysis.learning.dataset import Dataset, Floats
from blogquality.analysis.learning.labels import leaning_of

_EDGE = 0.02
_SLOPES = np.linspace(-2, 2, 81)
_ROWS_FOR_HALF = 40


@dataclass
class JudgementPrior:
    """Log odds for the second of two classes, from one of the `judged_*` columns.

    The more labels there are, the less it counts, since the models then learn that column too.
    """

    attribute: int
    centre: float
    slope: float

    @classmethod
    def fit(cls, data: Dataset) -> Self | None:
        """The classes' names suggest the way that it runs, and the labels may overrule them."""
        names = [attribute.name for attribute in data.attributes]
        asked = (f"judged_{k.lower()}" for k in data.classes if k.lower() in ("spam", "machine"))
        column = next(asked, "judged_quality")
        if len(data.classes) != 2 or column not in names:
            return None
        n = names.index(column)
        odds = _log_odds(data.x[:, n])
        if np.isnan(odds).all():
            return None
        centre = float(np.nanmean(odds))
        odds = np.nan_to_num(odds - centre)
        leaning = np.sign(leaning_of(data.classes[1]) - leaning_of(data.classes[0]))
        expected = 0.7 * leaning * (1 if column == "judged_quality" else -1)
        likelihoods = expit(np.outer(_SLOPES, odds) * np.where(data.y == 1, 1, -1))
        fit = np.log(likelihoods).sum(axis=1) - (_SLOPES - expected) ** 2 / (0.3 if leaning else 1)
        share = _ROWS_FOR_HALF / (_ROWS_FOR_HALF + len(data))
        return cls(n, round(centre, 6), round(float(_SLOPES[fit.argmax()]) * share, 6))

    def logits(self, x: Floats) -> Floats:
        odds = self.slope * np.nan_to_num(_log_odds(x[:, self.attribute]) - self.centre)
        return np.column_stack([np.zeros(len(x)), odds])


def _log_odds(probabilities: Floats) -> Floats:
    return np.asarray(logit(np.clip(probabilities, _EDGE, 1 - _EDGE)))
