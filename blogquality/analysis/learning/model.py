"""A trained model, its file, and its scores with their reasons in words."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from blogquality import __version__
from blogquality.analysis.learning.classifier import Classifier
from blogquality.analysis.learning.cleansing import CleansedTable
from blogquality.analysis.learning.dataset import Attribute, Floats, encode
from blogquality.analysis.learning.ensemble import Ensemble
from blogquality.analysis.learning.j48 import J48
from blogquality.analysis.learning.naive_bayes import NaiveBayes
from blogquality.analysis.learning.reasons import reasons_for
from blogquality.errors import UserError
from blogquality.storage.files import read_json, replacing
from blogquality.storage.folder import model_file

FORMAT = 2
"""Format 2 adds the ensemble's `start`."""
KINDS: dict[str, type[Classifier]] = {"ensemble": Ensemble, "j48": J48, "naive_bayes": NaiveBayes}
_ROWS_AT_ONCE = 1_000


@dataclass
class Model:
    """A trained classifier with its columns and classes: the content of model.json."""

    kind: str
    target: str
    classes: tuple[str, ...]
    positive: int
    attributes: tuple[Attribute, ...]
    classifier: Classifier

    @classmethod
    def train(cls, cleansed: CleansedTable, kind: str, seed: int) -> Self:
        data = cleansed.data
        fitted = KINDS[kind].fit(data, seed)
        return cls(kind, cleansed.target, data.classes, cleansed.positive, data.attributes, fitted)

    @property
    def positive_class(self) -> str:
        """The class whose probability is the score."""
        return self.classes[self.positive]

    def save(self, path: Path) -> None:
        data = {
            "format": FORMAT,
            "program": f"blogquality {__version__}",
            "kind": self.kind,
            "target": self.target,
            "classes": self.classes,
            "positive": self.positive_class,
            "attributes": [asdict(attribute) for attribute in self.attributes],
            "parameters": self.classifier.to_json(),
        }
        with replacing(path) as file:
            file.write(json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model.json, or the one in a folder."""
        path = model_file(path)
        if not path.is_file():
            raise UserError(f"no model {path}; make one with blogquality train")
        data = read_json(path, FORMAT)
        try:
            model = cls(
                kind=data["kind"],
                target=data["target"],
                classes=tuple(data["classes"]),
                positive=data["classes"].index(data["positive"]),
                attributes=tuple(
                    Attribute(a["name"], a["values"] and tuple(a["values"]), a["median"])
                    for a in data["attributes"]
                ),
                classifier=KINDS[data["kind"]].from_json(data["parameters"]),
            )
            model.classifier.predict_proba(np.zeros((1, len(model.attributes))))
        except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise UserError(f"{path} is no model; give a model.json that train wrote") from error
        return model

    def score(self, frame: pd.DataFrame) -> list[tuple[float, str]]:
        """For each row, the probability of the positive class, and the reasons for it in words."""
        return [each for x in self._batches(frame) for each in self._score(x)]

    def predict_scores(self, frame: pd.DataFrame) -> Floats:
        """For each row, the probability of the positive class. Much faster than `score`."""
        batches = (self.classifier.predict_proba(x)[:, self.positive] for x in self._batches(frame))
        return np.concatenate([[], *batches])

    def score_one(self, row: Mapping[str, Any]) -> tuple[float, str]:
        """The score and reasons of one row in a pipeline, without the cost of a data frame."""
        x = [attribute.code_of(row.get(attribute.name)) for attribute in self.attributes]
        return self._score(np.array([x]))[0]

    def _batches(self, frame: pd.DataFrame) -> list[Floats]:
        x = encode(frame, self.attributes)
        return [x[start : start + _ROWS_AT_ONCE] for start in range(0, len(x), _ROWS_AT_ONCE)]

    def _score(self, x: Floats) -> list[tuple[float, str]]:
        probabilities = self.classifier.predict_proba(x)[:, self.positive].round(6).tolist()
        contributions = self.classifier.contributions(x, self.positive)
        reasons = map(partial(reasons_for, self.attributes), x, contributions)
        return list(zip(probabilities, reasons, strict=True))
