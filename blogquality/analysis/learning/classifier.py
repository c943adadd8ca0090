"""What every kind of model can do."""

from typing import Any, Protocol, Self

from blogquality.analysis.learning.dataset import Dataset, Floats


class Classifier(Protocol):
    """Predicts with numpy alone, from plain data, so that no library's upgrade changes a score."""

    @classmethod
    def fit(cls, data: Dataset, seed: int, *, quick: bool = False) -> Self:
        """`quick` trades a little accuracy for time, where only a trend is wanted."""

    def chances(self, x: Floats) -> Floats:
        """For each row, the chance of each class."""

    def pulls(self, x: Floats, positive: int) -> Floats:
        """For each row, how far each attribute moved it toward the class or away from it."""

    def to_json(self) -> dict[str, Any]: ...

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self: ...
