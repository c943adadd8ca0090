"""The shipped models' weights. benchmarks/judgement.py fits them; docs/judgement.md tells how."""

import base64
import json
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

FORMAT = 2
FILE = "weights.json"


@cache
def shipped() -> dict[str, Any]:
    weights: dict[str, Any] = json.loads(files(__package__).joinpath(FILE).read_bytes())
    assert weights["format"] == FORMAT
    return weights


@cache
def style_weights() -> tuple[Any, float]:
    """A weight for each input of `style_vector`, and the intercept."""
    style = shipped()["style"]
    weights = np.frombuffer(base64.b64decode(style["weights"]), "<f2")
    return weights.astype(float), style["intercept"]
