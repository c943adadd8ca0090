"""Pair the items of a page's new version with those of its old one, each in its context.

A list of posts repeats many items: tags, dates, "Read more". Which old one a new one stands for is
told by the *landmarks* around it: the items that stand once in each version, as titles do.
"""

from collections import Counter
from collections.abc import Callable, Hashable

from blogquality.analysis.changes.blocks import Ancestor, DiffItem
from blogquality.analysis.changes.matching import (
    out_of_order,
    pair_edited_texts,
    pair_items,
    stable_text,
    stable_url,
)

_LONG_CHARS = 100
"""A text of this length is the same text wherever it stands; a shorter one may be a byline."""
_NEIGHBOURS = 50


def pair_in_context(old: list[DiffItem], new: list[DiffItem]) -> dict[DiffItem, DiffItem]:
    """Map each new item that was there before, perhaps in other words, to its old self."""
    counts = (Counter(item.content for item in side) for side in (old, new))
    repeated = {content for side in counts for content, n in side.items() if n > 1}
    telling = {
        item
        for item in (*old, *new)
        if item.content not in repeated and (item.url or stable_text(item.name))
    }
    pairs: dict[DiffItem, DiffItem] = {}
    pair_items(old, new, pairs, lambda k: k.content if k in telling else None)
    surroundings = _Surroundings([*old, *new], telling)
    places = {item: n for n, item in enumerate(old)}
    moved = out_of_order(list(pairs), [places[k] for k in pairs.values()])
    landmarks = {*pairs, *pairs.values()}
    for item in moved:  # such as a tag that only the new post and the one pushed off have
        if _is_slight(item) and not any(
            surroundings.landmark(k, landmarks) for k in (item, pairs[item])
        ):
            landmarks -= {item, pairs.pop(item)}
            telling -= {item}

    in_order = {k for item in pairs.keys() - moved for k in (item, pairs[item])}
    gap = _gaps(old, in_order) | _gaps(new, in_order)
    context = {k: surroundings.landmark(k, landmarks) for k in (*old, *new) if k not in landmarks}
    names = Counter(k.name for k in (*old, *new) if k.url)
    keys: tuple[Callable[[DiffItem], Hashable], ...] = (
        lambda k: context[k] and (k.content, context[k], gap[k]),
        lambda k: (k.content, gap[k], context[k] is None),
        lambda k: context[k] and (k.content, context[k]),
        lambda k: (k.content, gap[k]),
        lambda k: (k.key, gap[k]) if k.key else None,
        lambda k: k.key if k.key and k in telling else None,
        lambda k: None if k.is_post else (_stable(k), gap[k], context[k] is None),
        lambda k: None if k.is_post else (_stable(k), gap[k]),
        # A post whose URL changes keeps its title. Many links say only "Read more".
        lambda k: k.name if k.url and k in telling and names[k.name] == 2 else None,
        lambda k: k.content if len(k.name) >= _LONG_CHARS else None,
    )
    for key in keys:
        pair_items(old, new, pairs, key)
    pair_edited_texts(old, new, pairs, lambda a, b: gap[a] == gap[b] or not _is_slight(a))
    return pairs


class _Surroundings:
    """The telling items that each element holds: those that no version repeats."""

    def __init__(self, items: list[DiffItem], telling: set[DiffItem]) -> None:
        self._held: dict[Ancestor, list[DiffItem]] = {}
        for item in (k for k in items if k in telling):
            for element in item.ancestors:
                self._held.setdefault(element, []).append(item)

    def landmark(self, item: DiffItem, landmarks: set[DiffItem]) -> Hashable:
        """The content of a landmark in the smallest element that has a telling item beside `item`.

        It is None if there is none there, as in the teaser of a post that only one version has.
        """
        for element in item.ancestors:
            held = self._held.get(element, [])
            if held and held != [item]:
                others = (k for k in held[:_NEIGHBOURS] if k is not item and k in landmarks)
                return next((k.content for k in others), None)
        return None


def _gaps(items: list[DiffItem], in_order: set[DiffItem]) -> dict[DiffItem, int]:
    """For each item, how many of the landmarks that have kept their order come before it."""
    gaps, passed = {}, 0
    for item in items:
        gaps[item] = passed
        passed += item in in_order
    return gaps


def _is_slight(item: DiffItem) -> bool:
    return not item.is_post and len(item.name) < _LONG_CHARS


def _stable(item: DiffItem) -> tuple[str, str]:
    return stable_text(item.name), stable_url(item.key)
