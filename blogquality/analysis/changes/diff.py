"""What changed between two versions of a page, after Vi-DIFF, and how much that matters.

The formulas are ours. A change's amount is its block's weight times its operation's factor times
its size. Changes that the author did not make, as in clocks, counters and ads, have size 0.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from blogquality.analysis.changes import matching
from blogquality.analysis.changes.blocks import DiffBlock, DiffItem
from blogquality.analysis.changes.matching import stable_text, stable_url
from blogquality.analysis.changes.pairing import pair_in_context
from blogquality.extract.html.landmarks import Label
from blogquality.extract.text.words import words

_OPERATIONS = {"inserted": 1.0, "updated": 1.0, "deleted": 0.3, "moved": 0.02}
_TEXT_CHARS = 400
_LINK_OR_IMAGE = 0.1
_NEW_POST = 1.2


@dataclass(frozen=True)
class Change:
    """One operation of a diff: an item or a block was inserted, updated, deleted or moved."""

    operation: str
    label: Label
    old: DiffItem | None = None
    new: DiffItem | None = None
    """Both are None if the change is that of a whole block."""
    amount: float = 0

    def to_json(self) -> dict[str, Any]:
        item = self.new or self.old
        sides = {"old": self.old, "new": self.new}
        return {
            "operation": self.operation,
            "kind": item.kind if item else "block",
            "block": self.label,
            **{k: v and {"text": v.name, "url": v.url or None} for k, v in sides.items()},
            "amount": round(self.amount, 4),
        }


class Diff:
    """The changes between two versions of a page, and their importance from 0 to 1."""

    def __init__(self, old: list[DiffBlock], new: list[DiffBlock]) -> None:
        self.old, self.new = old, new
        self._block_of = {item: block for block in (*old, *new) for item in block.items}
        self.blocks = matching.pair_blocks(old, new)
        """Each new block's old one. `items` has the same for the items."""
        self._weights = _weights(old) | _weights(new)
        self.items = pair_in_context(_items(old), _items(new))
        items = list(self._item_changes())
        self.changes = [*self._block_changes(items), *items]

    def _item_changes(self) -> Iterator[Change]:
        pairs, places = self.items, {item: n for n, item in enumerate(self._block_of)}
        new = _items(self.new)
        equal = [k for k in new if k in pairs and k.content == pairs[k].content]
        # Of many equal items, such as a tag under each post, none can be said to have moved.
        times = Counter(item.content for item in places)
        single = [k for k in equal if times[k.content] == 2]
        moved = matching.out_of_order(single, [places[pairs[k]] for k in single])
        for block in self.new:  # what has gone along with its block is told by the block's change
            old = self.blocks.get(block)
            stayed = [
                k for k in single if (self._block_of[k], self._block_of[pairs[k]]) == (block, old)
            ]
            moved -= set(stayed) - matching.out_of_order(stayed, [places[pairs[k]] for k in stayed])
        for item in new:
            if item not in pairs:
                yield self._change("inserted", None, item)
            elif item.content != pairs[item].content:
                yield self._change("updated", pairs[item], item)
            elif item in moved:
                yield self._change("moved", pairs[item], item)
        kept = set(pairs.values())
        for item in (item for item in _items(self.old) if item not in kept):
            yield self._change("deleted", item, None)

    def _change(self, operation: str, old: DiffItem | None, new: DiffItem | None) -> Change:
        item = new or old
        assert item
        block = self._block_of[item]
        size = _updated_size(old, new) if operation == "updated" and old and new else _size(item)
        amount = self._weights[block] * _OPERATIONS[operation] * size
        return Change(operation, block.segment.label, old, new, amount)

    def _block_changes(self, items: list[Change]) -> Iterator[Change]:
        paired = [block for block in self.new if block in self.blocks]
        moved = matching.out_of_order(paired, [self.old.index(self.blocks[k]) for k in paired])
        touched = {self._block_of[k] for change in items for k in (change.old, change.new) if k}
        for block in self.new:
            if block not in self.blocks:
                yield Change("inserted", block.segment.label)
            elif block in moved or touched & {block, self.blocks[block]}:
                yield Change("moved" if block in moved else "updated", block.segment.label)
        for block in (block for block in self.old if block not in self.blocks.values()):
            yield Change("deleted", block.segment.label)

    @property
    def new_posts(self) -> dict[str, float]:
        """The URL of each newly linked post, with its block's weight.

        A new URL alone does not count: some new text must come with it.
        """
        inserted = [c.new for c in self.changes if c.operation == "inserted" and c.new]
        titles, known = {k.name for k in _items(self.old)}, {k.key for k in _items(self.old)}
        first_urls, found = dict[str, str](), dict[str, float]()
        if any(stable_text(item.name) and item.name not in titles for item in inserted):
            for item in (k for k in inserted if k.is_post and k.key not in known):
                url = first_urls.setdefault(item.key, item.url)
                found[url] = max(found.get(url, 0), self._weights[self._block_of[item]])
        return found

    @property
    def importance(self) -> float:
        """From 0 to 1. A new post gives about 0.7, and edits under 0.5 unless most is replaced."""
        amount = sum(change.amount for change in self.changes)
        both = sum(self._weights[block] * _size(item) for item, block in self._block_of.items())
        share = min(1, 2 * amount / both) if both else 0
        edits = (1 - math.exp(-amount)) * (1 + share**2) / 2
        return round(1 - (1 - edits) * math.exp(-_NEW_POST * sum(self.new_posts.values())), 4)

    @property
    def layout_similarity(self) -> float | None:
        """How far the blocks' rectangles overlap, from 0 to 1. None without renderings."""
        boxes = {block: block.segment.box for block in (*self.old, *self.new) if block.segment.box}
        pairs = [(boxes[a], boxes[b]) for a, b in self.blocks.items() if a in boxes and b in boxes]
        shared = sum((a & b).area for a, b in pairs)
        whole = sum(box.area for box in boxes.values()) - shared
        return round(shared / whole, 4) if whole else None


def _items(blocks: list[DiffBlock]) -> list[DiffItem]:
    return [item for block in blocks for item in block.items]


def _weights(blocks: list[DiffBlock]) -> dict[DiffBlock, float]:
    most = max((block.segment.weight for block in blocks), default=1)
    return {block: block.segment.weight / most for block in blocks}


def _size(item: DiffItem) -> float:
    if item.is_ad:
        return 0
    return _LINK_OR_IMAGE if item.url else min(1, len(stable_text(item.name)) / _TEXT_CHARS)


def _updated_size(old: DiffItem, new: DiffItem) -> float:
    before, after = ({stable_text(word) for word in words(item.name)} - {""} for item in (old, new))
    if before != after and stable_text(old.name) != stable_text(new.name):
        return _size(new) * len(before ^ after) / len(before | after)
    return 0 if stable_url(old.key) == stable_url(new.key) else _size(new) / 5
