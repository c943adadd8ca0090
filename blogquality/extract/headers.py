"""Read the head of an HTTP response as leniently as browsers do."""

import re
from collections.abc import Iterable, Sequence

Headers = list[tuple[bytes, bytes]]
_FOLD = re.compile(rb"\n[ \t]+")
_MEDIA_TYPE = re.compile(r"""(?:^|,)\s*([\w.+-]+/[\w.+-]+)((?:"[^"]*"|[^,])*)""")
_LISTS = ("content-encoding", "transfer-encoding")


def parse_head(head: bytes) -> tuple[bytes, Headers]:
    """The status line and the fields. Folded lines are joined, and those without a name dropped."""
    status_line, _, rest = head.strip().replace(b"\r\n", b"\n").partition(b"\n")
    pairs = (line.partition(b":") for line in _FOLD.sub(b" ", rest).split(b"\n"))
    fields = [(name.strip(), value.strip()) for name, colon, value in pairs if colon]
    return status_line.strip(), [(name, value) for name, value in fields if name]


def header_value(headers: Iterable[tuple[bytes, bytes]], name: str) -> str:
    """What a header says, even one that is repeated; nothing if it is absent.

    Codings add up, the last Content-Type holds, and of any other header the first.
    """
    name = name.lower()
    values = _values(headers, name)
    if name == "content-type":
        return _content_type(values)
    return ", ".join(values if name in _LISTS else values[:1])


def header_items(headers: Iterable[tuple[bytes, bytes]], name: str) -> list[str]:
    """The items of a header that is a list, from all of its lines and in lower case."""
    items = ",".join(_values(headers, name.lower())).lower().split(",")
    return [item.strip() for item in items if item.strip()]


def _values(headers: Iterable[tuple[bytes, bytes]], name: str) -> list[str]:
    wanted = name.encode()
    return [v.decode(errors="surrogateescape").strip() for k, v in headers if k.lower() == wanted]


def _content_type(values: Sequence[str]) -> str:
    """As in the Fetch standard, a type that is merely repeated keeps its charset."""
    kind = parameters = ""
    for value in values:
        for new, its in _MEDIA_TYPE.findall(value):
            if new.lower() != kind.lower() or "charset" in its.lower():
                kind, parameters = new, its
    return (kind + parameters).strip() or next(iter(values), "")
