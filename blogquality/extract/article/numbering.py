"""Number the items of an ordered list as a browser does."""

import re

from selectolax.lexbor import LexborNode

_NUMBER = re.compile(r"-?[0-9]{1,6}")
_TENS = ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc")
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


class Numbering:
    """The count of one `<ol>`."""

    def __init__(self, ordered_list: LexborNode) -> None:
        given = ordered_list.attributes
        items = [child for child in ordered_list.iter() if child.tag == "li"]
        self._step = -1 if "reversed" in given else 1
        self._next = _number(given.get("start"), len(items) if "reversed" in given else 1)
        self._style = given.get("type") or "1"
        counted = enumerate(items, self._next)
        has_jump = any(_number(item.attributes.get("value"), n) != n for n, item in counted)
        is_usual = self._step == 1 and self._next >= 0 and self._style not in ("a", "A", "i", "I")
        self.is_plain = is_usual and not has_jump
        """Whether it goes up by one in digits, which is all that Markdown can do."""

    def next_label(self, item: LexborNode) -> str:
        """Such as `3. ` or `c. `."""
        number = _number(item.attributes.get("value"), self._next)
        self._next, label = number + self._step, str(number)
        if self._style in ("a", "A") and 0 < number <= 26:
            label = chr(ord("a") + number - 1)
        elif self._style in ("i", "I") and 0 < number < 100:
            label = _TENS[number // 10] + _UNITS[number % 10]
        return f"{label.upper() if self._style.isupper() else label}. "


def _number(text: str | None, default: int) -> int:
    return int(text) if text and _NUMBER.fullmatch(text) else default
