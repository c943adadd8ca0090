"""Which blocks and items of two versions are each other's."""

import re
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from blogquality.analysis.changes.blocks import Block, Item
from blogquality.extract.text.words import words

T = TypeVar("T")
_VOLATILE = re.compile(
    r"\b(?:an?|one|just now|today|yesterday|ago|[ap]m|(?:second|minute|hour|day|week|month|year)s?"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?=[a-f]*\d)[0-9a-f]{7,})\b"
    r"|(?<=\d)(?:st|nd|rd|th|k)\b|s\b|[\d\W]",
    re.I,
)
_STAMP = re.compile(
    r"^https?://(?:www\.)?|\?.*|[._-](?=[a-z]*\d)[0-9a-z]{6,}(?=\.\w+(?:\?|$))|\b[0-9a-f]{16,}\b",
    re.I,
)
_SURVIVING = 0.5
_COMMON = 50


def steady_text(text: str) -> str:
    """Less what clocks and counters change."""
    return _VOLATILE.sub("", text)


def steady_address(url: str) -> str:
    """Less a query, and a hash in a file's name."""
    return _STAMP.sub("", url)


def pair_items(
    old: list[Item], new: list[Item], pairs: dict[Item, Item], key: Callable[[Item], Hashable]
) -> None:
    """Add to `pairs`, from new to old, the unpaired items with equal keys. None matches nothing."""
    taken, waiting = set(pairs.values()), dict[Hashable, deque[Item]]()
    for item in old:
        if item not in taken and (value := key(item)) is not None:
            waiting.setdefault((item.kind, value), deque()).append(item)
    for item in new:
        if item not in pairs and (queue := waiting.get((item.kind, key(item)))):
            pairs[item] = queue.popleft()


def pair_edited_texts(old: list[Item], new: list[Item], pairs: dict[Item, Item]) -> None:
    """A text is updated, and not replaced, if half of the words survive."""
    taken, holders = set(pairs.values()), dict[str, list[Item]]()
    left = {k: set(words(k.name)) for k in old if k.kind == "text" and k not in taken}
    for item, found in left.items():
        for word in found:
            holders.setdefault(word, []).append(item)
    for item in (k for k in new if k.kind == "text" and k not in pairs):
        own = set(words(item.name))
        votes = Counter(
            k for word in sorted(own) for k in holders.get(word, ())[:_COMMON] if k in left
        )
        for other, _ in votes.most_common(1):
            if len(own & left[other]) >= _SURVIVING * max(len(own), len(left[other])):
                pairs[item] = other
                del left[other]


def pair_blocks(old: list[Block], new: list[Block]) -> dict[Block, Block]:
    """From new to old: those that share most, and then those with the same label."""
    contents = {b: {(k.kind, k.name, k.address) for k in b.items} for b in (*old, *new)}

    def likeness(a: Block, b: Block) -> float:
        shared = len(contents[a] & contents[b]) / (len(contents[a] | contents[b]) or 1)
        return shared + 0.3 * (a.segment.label is b.segment.label)

    pairs: dict[Block, Block] = {}
    for value, a, b in sorted(
        ((likeness(a, b), a, b) for a in new for b in old), key=lambda k: -k[0]
    ):
        if value >= 0.3 and a not in pairs and b not in pairs.values():
            pairs[a] = b
    return pairs


def out_of_order(things: Sequence[T], places: Sequence[int]) -> set[T]:
    """The fewest things without which their old places would rise."""
    ends: list[int] = []
    lengths = []
    for place in places:
        lengths.append(n := bisect_left(ends, place))
        ends[n : n + 1] = [place]
    moved, wanted = set(), len(ends) - 1
    for thing, length in zip(reversed(things), reversed(lengths), strict=True):
        if length == wanted:
            wanted -= 1
        else:
            moved.add(thing)
    return moved
