"""Find and rewrite the addresses in a style sheet."""

import re
from collections.abc import Callable

_ADDRESS = re.compile(
    r"""(url\(\s*["']?|@import\s*["'])(?!data:|#|["'])([^"'()\s][^"'()\n]{0,2000})""", re.I
)


def addresses_in(style: str) -> list[str]:
    """The addresses in `url()` and `@import`, as they are written."""
    return [found[2].strip() for found in _ADDRESS.finditer(style)]


def with_addresses(style: str, change: Callable[[str], str]) -> str:
    """The style sheet with each of its addresses replaced by what `change` gives for it."""
    return _ADDRESS.sub(lambda found: found[1] + change(found[2].strip()), style)
