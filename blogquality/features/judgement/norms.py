"""How a blog compares with those of people that the shipped models were fitted to.

benchmarks/reasons.py measures the figures. They are shipped, so no blog's reasons depend on the
other blogs of its collection.
"""

import json
from bisect import bisect_left
from functools import cache
from importlib.resources import files

FILE = "norms.json"
STEPS = 20
"""The file has, for each column, the values that divide the blogs into so many equal groups."""


@cache
def _quantiles() -> dict[str, list[float]]:
    found: dict[str, list[float]] = json.loads(files(__package__).joinpath(FILE).read_bytes())
    return found


def share_below(column: str, value: float) -> float:
    """At least this share of those blogs have a lower value."""
    return bisect_left(_quantiles()[column], value) / STEPS
