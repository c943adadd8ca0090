"""Follow which elements the HTML parser holds open, and which of them it has to copy.

The rules and their terms are those of the HTML standard's "tree construction", less all that only
decides where a node goes. The parser searches its stack at each tag; here that is a look-up.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from blogquality.extract.html.tokens import TEXT_ONLY, attribute_names


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


FORMATTING = _names("a b big code em font i nobr s small strike strong tt u")
_HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_BLOCKS = _HEADINGS | _names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form header hgroup hr li listing main menu nav ol p plaintext pre search "
    "section summary ul xmp"
)
_UNFORMATTED = _names("base basefont bgsound link meta param source track")
_VOID = _UNFORMATTED | _names("area br embed image img input keygen wbr")
_RUBY_PARTS = _names("rb rp rt rtc")
_IGNORED = _names("html head body frameset frame")
_SECTIONS = _names("tbody thead tfoot")
_TABLE_PARTS = _SECTIONS | _names("caption col colgroup td th tr")
_CELLS = _names("caption td th template")
_OBJECTS = _names("applet marquee object")
_IMPLIED_END = _RUBY_PARTS | _names("dd dt li optgroup option p")
_HOLD_HTML = _names(
    "svg:foreignobject svg:desc svg:title math:mi math:mo math:mn math:ms math:mtext"
)
_SCOPES = _CELLS | _OBJECTS | _HOLD_HTML | _names("html table select math:annotation-xml")
_SPECIAL = _SCOPES | _TABLE_PARTS | (_BLOCKS - {"dialog"}) | TEXT_ONLY | {"button", "noscript"}
_END_FOREIGN = _HEADINGS | _names(
    "b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu "
    "meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var"
)
_KINDS = {
    "any formatting": FORMATTING,
    "any heading": _HEADINGS,
    "any section": _SECTIONS,
    "any cell": _CELLS,
    "any definition": _names("dd dt"),
    "any special": _SPECIAL,
    "item scope": _SPECIAL - {"address", "div", "p"},
    "any scope": _SCOPES,
    "button scope": _SCOPES | {"button"},
    "list scope": _SCOPES | {"ol", "ul"},
    "table scope": _names("html table template"),
}
_KEYS = {
    name: (name, *(kind for kind, names in _KINDS.items() if name in names))
    for name in frozenset().union(*_KINDS.values())
}
_END_SCOPES = {
    **dict.fromkeys(_BLOCKS | _OBJECTS | {"button", "select"}, "any scope"),
    **dict.fromkeys(_TABLE_PARTS | {"table"}, "table scope"),
    "p": "button scope",
    "li": "list scope",
    "template": "html",
}
_HTML_ENCODING = re.compile(r"""encoding\s*=\s*["']?(?:text/html|application/xhtml\+xml)""", re.I)
KEPT_ALIKE = 3
"""Of formatting elements with the same name and attributes, the parser copies so many."""
_CHARS_PER_COPY, _ATTRIBUTES_PER_COPY = 200, 4
_MOVES_PER_COPY = 4
_ADOPTION_ROUNDS = 8


@dataclass(eq=False, slots=True)
class Element:
    """An element as the parser remembers it. Those of SVG and MathML are named as `svg:g`."""

    name: str
    attributes: str = ""
    namespace: str = ""
    position: int = -1
    """In the stack; -1 once it is closed."""
    html_below: int = 0
    """The position of the innermost HTML element, this one included."""


class OpenElements:
    """The parser's stack of open elements, and its list of active formatting elements."""

    def __init__(self, *, quirks: bool) -> None:
        self.stack: list[Element] = []
        self.active: list[Element] = []
        """The formatting elements of this cell or object that have had no end tag."""
        self.copies = 0
        """The cost of the elements that the parser has copied or moved, in plain elements."""
        self._outer_active: list[list[Element]] = []
        self._positions: defaultdict[str, list[int]] = defaultdict(lambda: [-1])
        self._quirks, self._in_form = quirks, False
        self._push(Element("html"))

    @property
    def formatting_depth(self) -> int:
        return len(self._positions["any formatting"]) - 1

    def in_foreign(self) -> bool:
        return bool(self.stack[-1].namespace)

    def text(self) -> None:
        if self.stack[-1].name not in TEXT_ONLY and not self._takes_foreign():
            self._reconstruct()

    def start(self, name: str, attributes: str, *, self_closing: bool) -> None:
        if self._takes_foreign():
            is_font = name == "font" and {"color", "face", "size"} & {
                *attribute_names(attributes.lower())
            }
            if name not in _END_FOREIGN and not is_font:
                if not self_closing:
                    self._push_foreign(self.stack[-1].namespace, name, attributes)
                return
            self._leave_foreign()
        if name in _TABLE_PARTS:
            self._start_table_part(name)
        elif name in _BLOCKS:
            self._start_block(name)
        elif name == "table":
            if self._last("table") > self._last("any cell"):
                self._pop_to(self._last("table"))
            if not self._quirks:
                self._close("p", "button scope")
            self._push(Element(name))
        elif name in TEXT_ONLY or name == "template":
            self._push(Element(name))
        elif name not in _IGNORED:
            self._start_inline(name, attributes, self_closing)

    def end(self, name: str) -> None:
        top = self.stack[-1]
        if top.namespace:
            own = max(self._last(f"svg:{name}"), self._last(f"math:{name}"))
            if own > top.html_below:
                self._pop_to(own)
                return
            if name in ("p", "br"):
                self._leave_foreign()
        if name in FORMATTING:
            self._end_formatting(name)
        elif name == "form":
            self._end_form()
        elif name == "br":
            self._reconstruct()
        elif name not in _IGNORED:
            key = "any heading" if name in _HEADINGS else name
            if self._close(key, _END_SCOPES.get(name, "any special")) and name in _OBJECTS:
                self.active = self._outer_active.pop()

    def _start_block(self, name: str) -> None:
        if name == "form":
            was_in_form, self._in_form = self._in_form, True
            if was_in_form and self._last("template") < 0:
                return
            if self._last("table") > self._last("any cell"):
                return
        elif name in ("li", "dd", "dt"):
            self._close("li" if name == "li" else "any definition", "item scope")
        self._close("p", "button scope")
        if name in _HEADINGS and self.stack[-1].name in _HEADINGS:
            self._pop_to(len(self.stack) - 1)
        elif name == "xmp":
            self._reconstruct()
        if name != "hr":
            self._push(Element(name))

    def _start_inline(self, name: str, attributes: str, self_closing: bool) -> None:
        if name == "a":
            if earlier := self._last_active("a"):
                self._end_formatting("a")
                if earlier in self.active:
                    self.active.remove(earlier)
                    self._remove(earlier.position)
        elif name == "nobr":
            self._reconstruct()
            self._end_formatting(name)
        elif name == "button":
            self._close(name, "any scope")
        elif name in ("select", "input"):
            if self._close("select", "any scope") and name == "select":
                return
        elif name in ("option", "optgroup") or name in _RUBY_PARTS:
            self._end_siblings(name)
        if name not in _RUBY_PARTS and name not in _UNFORMATTED:
            self._reconstruct()
        if name in ("svg", "math"):
            if not self_closing:
                self._push_foreign(name, name, attributes)
        elif name in FORMATTING:
            alike = [e for e in self.active if e.attributes == attributes and e.name == name]
            if len(alike) >= KEPT_ALIKE:
                self.active.remove(alike[0])
            self.active.append(self._push(Element(name, attributes)))
        elif name not in _VOID:
            self._push(Element(name))

    def _end_siblings(self, name: str) -> None:
        is_option = name.startswith("opt")
        if self._last("select" if is_option else "ruby") >= self._last("any scope"):
            parent = {"option": "optgroup", "rp": "rtc", "rt": "rtc"}.get(name)
            while self.stack[-1].name in _IMPLIED_END and self.stack[-1].name != parent:
                self._pop_to(len(self.stack) - 1)
        elif is_option and self.stack[-1].name == "option":
            self._pop_to(len(self.stack) - 1)

    def _start_table_part(self, name: str) -> None:
        if not (table := self._last("table scope")):
            return
        parents = (
            ("any section", "tr") if name in ("td", "th") else ("any section",) * (name == "tr")
        )
        self._pop_to(max([table, *map(self._last, parents)]) + 1)
        for parent in parents:
            if self._last(parent) < table:
                self._push(Element("tr" if parent == "tr" else "tbody"))
        if name not in ("col", "colgroup"):
            self._push(Element(name))

    def _end_form(self) -> None:
        was_in_form, self._in_form = self._in_form, False
        if self._last("template") > 0:
            self._close("form", "any scope")
        elif was_in_form and self._last("form") > self._last("any scope"):
            while self.stack[-1].name in _IMPLIED_END:
                self._pop_to(len(self.stack) - 1)
            self._remove(self._last("form"))

    def _end_formatting(self, name: str) -> None:
        """The "adoption agency algorithm"."""
        top = self.stack[-1]
        if top.name == name and top not in self.active:
            self._pop_to(top.position)
        elif not (element := self._last_active(name)):
            self._close(name, "any special")
        elif element.position < 0:
            self.active.remove(element)
        elif element.position > self._last("any scope"):
            for _ in range(_ADOPTION_ROUNDS):
                if element.position > self._last("any special"):
                    self._pop_to(element.position)
                    self.active.remove(element)
                    return
                self._move_into_block(element)

    def _move_into_block(self, element: Element) -> None:
        inside = self.stack[element.position + 1 :]
        block = next(n for n, each in enumerate(inside) if each.name in _SPECIAL)
        kept = [each for each in inside[max(0, block - 3) : block] if each in self.active]
        self._pop_to(element.position)
        lost = set(inside[:block]).difference(kept)
        self.active[:] = [each for each in self.active if each not in lost]
        for each in (*kept, inside[block], element, *inside[block + 1 :]):
            self._push(each)
        self.copies += sum(cost_of_copy(each.attributes) for each in (element, *kept))
        self.copies += len(inside) // _MOVES_PER_COPY

    def _reconstruct(self) -> None:
        """Open again the formatting elements that were closed along with their paragraph."""
        first = len(self.active)
        while first and self.active[first - 1].position < 0:
            first -= 1
        for element in self.active[first:]:
            self.copies += cost_of_copy(self._push(element).attributes)

    def _last_active(self, name: str) -> Element | None:
        return next((each for each in reversed(self.active) if each.name == name), None)

    def _takes_foreign(self) -> bool:
        top = self.stack[-1]
        if not top.namespace or top.name in _HOLD_HTML:
            return False
        return top.name != "math:annotation-xml" or not top.attributes

    def _push_foreign(self, namespace: str, name: str, attributes: str) -> None:
        encoding = _HTML_ENCODING.search(attributes) if name == "annotation-xml" else None
        self._push(Element(f"{namespace}:{name}", encoding[0] if encoding else "", namespace))

    def _leave_foreign(self) -> None:
        while self._takes_foreign():
            self._pop_to(len(self.stack) - 1)

    def _last(self, key: str) -> int:
        """The position of the innermost open element of this name or kind, or -1."""
        return self._positions[key][-1]

    def _close(self, key: str, scope: str) -> bool:
        """Close the innermost such element, unless one of the kind `scope` is open inside it."""
        position = self._positions[key][-1]
        if is_in_scope := position >= self._positions[scope][-1]:
            self._pop_to(position)
        return is_in_scope

    def _push(self, element: Element) -> Element:
        name = element.name
        element.position = position = len(self.stack)
        element.html_below = self.stack[-1].html_below if element.namespace else position
        self.stack.append(element)
        for key in _KEYS.get(name) or (name,):
            self._positions[key].append(position)
        if name in _CELLS or name in _OBJECTS:
            self._outer_active.append(self.active)
            self.active = []
        return element

    def _pop_to(self, position: int) -> None:
        """Close the element at this position, and all inside it."""
        ends_cell = self._positions["any cell"][-1] >= position
        while len(self.stack) > position:
            element = self.stack.pop()
            element.position = -1
            for key in _KEYS.get(element.name) or (element.name,):
                self._positions[key].pop()
        if ends_cell:
            self.active = self._outer_active.pop()

    def _remove(self, position: int) -> None:
        """Take one element out of the stack, and leave those inside it open."""
        if position > 0:
            inside, active, outer = self.stack[position + 1 :], self.active, self._outer_active
            self._outer_active = [[]]
            self._pop_to(position)
            for element in inside:
                self._push(element)
            self.active, self._outer_active = active, outer
            self.copies += len(inside) // _MOVES_PER_COPY


def cost_of_copy(attributes: str) -> int:
    """An element with many or long attributes counts as several."""
    count = len(attribute_names(attributes))
    return 1 + len(attributes) // _CHARS_PER_COPY + count // _ATTRIBUTES_PER_COPY
