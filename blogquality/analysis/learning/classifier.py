"""What every kind of model can do."""

from typing import Any, Protocol, Self

from blogquality.analysis.learning.dataset import Dataset, Floats


class Classifier(Protocol):
    """The interface of every kind of model.

    A classifier predicts with numpy alone, from plain data, so that no library's upgrade changes a
    score.
    """

    @classmethod
    def fit(cls, data: Dataset, seed: int, *, quick: bool = False) -> Self:
        """Train a model. `quick` trades a little accuracy for time, where a trend will do."""

    def predict_proba(self, x: Floats) -> Floats:
        """For each row, the probability of each class."""

    def contributions(self, x: Floats, positive: int) -> Floats:
        """For each row, how far each attribute moved it toward the class or away from it."""

    def to_json(self) -> dict[str, Any]: ...

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self: ...
