"""Match the blocks and items of a page's new version with those of its old one."""

import re
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from blogquality.analysis.changes.blocks import DiffBlock, DiffItem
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
_STAMP = re.compile(r"\?.*|[._-](?=[a-z]*\d)[0-9a-z]{6,}(?=\.\w+(?:\?|$))|\b[0-9a-f]{16,}\b", re.I)
_SURVIVING = 0.5
_COMMON = 50


def stable_text(text: str) -> str:
    """The text without what clocks and counters change: digits, dates and hashes."""
    return _VOLATILE.sub("", text)


def stable_url(key: str) -> str:
    """An item's `key` without its query, and without any hash in its file's name."""
    return _STAMP.sub("", key)


def pair_items(
    old: list[DiffItem],
    new: list[DiffItem],
    pairs: dict[DiffItem, DiffItem],
    key: Callable[[DiffItem], Hashable],
) -> None:
    """Add to `pairs`, from new to old, the unpaired items with equal keys. None matches nothing."""
    taken, waiting = set(pairs.values()), dict[Hashable, deque[DiffItem]]()
    for item in old:
        if item not in taken and (value := key(item)) is not None:
            waiting.setdefault((item.kind, value), deque()).append(item)
    for item in new:
        if item not in pairs and (queue := waiting.get((item.kind, key(item)))):
            pairs[item] = queue.popleft()


def pair_edited_texts(
    old: list[DiffItem],
    new: list[DiffItem],
    pairs: dict[DiffItem, DiffItem],
    may_pair: Callable[[DiffItem, DiffItem], bool],
) -> None:
    """Add to `pairs` the texts that were edited, not replaced: half of their words survive."""
    taken, holders = set(pairs.values()), dict[str, list[DiffItem]]()
    left = {k: set(words(k.name)) for k in old if k.kind == "text" and k not in taken}
    for item, found in left.items():
        for word in found:
            holders.setdefault(word, []).append(item)
    for item in (k for k in new if k.kind == "text" and k not in pairs):
        own = set(words(item.name))
        votes = Counter(
            k
            for word in sorted(own)
            for k in holders.get(word, ())[:_COMMON]
            if k in left and may_pair(item, k)
        )
        for other, _ in votes.most_common(1):
            if len(own & left[other]) >= _SURVIVING * max(len(own), len(left[other])):
                pairs[item] = other
                del left[other]


def pair_blocks(old: list[DiffBlock], new: list[DiffBlock]) -> dict[DiffBlock, DiffBlock]:
    """Map new blocks to old ones: first those that share most items, then by equal label."""
    contents = {b: {k.content for k in b.items} for b in (*old, *new)}

    def similarity(a: DiffBlock, b: DiffBlock) -> float:
        shared = len(contents[a] & contents[b]) / (len(contents[a] | contents[b]) or 1)
        return shared + 0.3 * (a.segment.label is b.segment.label)

    pairs: dict[DiffBlock, DiffBlock] = {}
    scored = [(similarity(a, b), a, b) for a in new for b in old]
    for value, a, b in sorted(scored, key=lambda k: -k[0]):
        if value >= 0.3 and a not in pairs and b not in pairs.values():
            pairs[a] = b
    return pairs


def out_of_order(things: Sequence[T], places: Sequence[int]) -> set[T]:
    """The things that moved: the fewest to take out so that the others' old places ascend."""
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
