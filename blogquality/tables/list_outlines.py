"""Replace the URLs of an OPML file's outlines, and remove outlines."""

import html
import re
from collections.abc import Collection, Iterator

from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.tables.outlines import OpmlOutline
from blogquality.tables.seed_files import entry_in_outline
from blogquality.tables.seeds import trimmed
from blogquality.tables.splices import Splice
from blogquality.tables.url_forms import EditRefused, in_form_of
from blogquality.utils.credentials import without_credentials

_ATTRIBUTE = re.compile(r"""\s*+([^\s=/>]++)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""")
_URL_ATTRIBUTES = ("xmlurl", "htmlurl", "url")
_LINE_END = re.compile(r"[ \t]*(?:\r\n?|\n|\Z)")
_SPACES = re.compile(r"[ \t]*")


class OutlineEditor:
    """The entries of an OPML file, by their indexes, and the splices that change them."""

    def __init__(self, text: str, outlines: list[OpmlOutline]) -> None:
        self._text = text
        self._outlines = [k for k in outlines if trimmed(entry_in_outline(k).text)]
        self.lines = list(map(entry_in_outline, self._outlines))
        self._replaced: dict[tuple[int, str], list[Splice]] = {}

    def urls_of(self, index: int) -> tuple[list[str], list[str]]:
        """An entry's URLs, and those of them that are given as feeds."""
        line = self.lines[index]
        feeds = [feed] if (feed := trimmed(line.feed)) else []
        return [trimmed(line.text), *feeds], feeds

    def replace(self, index: int, old: str, new: str) -> str:
        """Change each attribute that holds `old`, or shows it as a title. Gives the new text."""
        outline = self._outlines[index]
        splices, written = [], None
        for name, attribute in self._attributes(outline).items():
            value = (outline.attributes.get(name) or "").strip()
            if name in _URL_ATTRIBUTES and trimmed(value) == old:
                text = in_form_of(value, new)
                written = written or without_credentials(text)
            elif name in ("text", "title") and self._repeats(index, value, old):
                text = _title(value, new)
            else:
                continue
            splices.append(_with_value(attribute, text))
        if written is None:
            raise EditRefused("the URL cannot be told from the rest of its line; change it by hand")
        self._replaced[index, old] = splices
        return written

    def splices(self, removed: Collection[int]) -> Iterator[Splice]:
        """All replacements so far, and the removal of these entries."""
        for (index, _), splices in self._replaced.items():
            if index not in removed:
                yield from splices
        cuts: list[Splice] = []
        for index in sorted(removed):
            outline = self._outlines[index]
            inner_end, end = outline.closing or (outline.end, outline.end)
            if self._text[outline.end : inner_end].strip():  # its children stay, in a folder
                for attribute in self._each_attribute(outline):
                    if attribute[1].lower() in (*_URL_ATTRIBUTES, "type"):
                        yield Splice(*attribute.span())
            elif cuts and _SPACES.fullmatch(self._text, cuts[-1].end, outline.start):
                cuts[-1] = Splice(cuts[-1].start, end)
            else:
                cuts.append(Splice(outline.start, end))
        yield from map(self._with_spaces, cuts)

    def _repeats(self, index: int, title: str, url: str) -> bool:
        """Whether, of an entry's URLs, this is the one that a title shows, in whatever form."""
        own, shown = self.urls_of(index)[0], _identity(title)
        alike = [k for k in own if k == trimmed(title)] or [k for k in own if _identity(k) == shown]
        return shown is not None and alike[:1] == [url]

    def _each_attribute(self, outline: OpmlOutline) -> Iterator[re.Match[str]]:
        return _ATTRIBUTE.finditer(self._text, outline.start + len("<outline"), outline.end)

    def _attributes(self, outline: OpmlOutline) -> dict[str, re.Match[str]]:
        """Of two with one name the first counts."""
        return {k[1].lower(): k for k in reversed(list(self._each_attribute(outline)))}

    def _with_spaces(self, cut: Splice) -> Splice:
        """A cut with its whole lines, if nothing else is on them; otherwise with one gap."""
        start = cut.start
        while start and self._text[start - 1] in " \t":
            start -= 1
        if start and self._text[start - 1] not in "\r\n":
            return Splice(start, cut.end)
        if line_end := _LINE_END.match(self._text, cut.end):
            return Splice(start, line_end.end())
        gap = _SPACES.match(self._text, cut.end)
        return Splice(cut.start, gap.end() if gap else cut.end)


def _identity(text: str) -> str | None:
    return urls.identity(url) if (url := typed_url(text)) else None


def _title(old: str, url: str) -> str:
    """A title is only read, so it goes without a scheme if it did before."""
    text = in_form_of(old, url)
    return text if "://" in old else re.sub(r"^https?://", "", text)


def _with_value(attribute: re.Match[str], value: str) -> Splice:
    """The splice that gives an attribute a new value, inside its quotes and spaces."""
    old, (start, end) = attribute[2], attribute.span(2)
    value = html.escape(value, quote=False)
    if old[0] not in "\"'":
        return Splice(start, end, '"' + value.replace('"', "&quot;") + '"')
    inner = old[1:-1]
    start += 1 + len(inner) - len(inner.lstrip())
    value = value.replace(old[0], "&quot;" if old[0] == '"' else "&apos;")
    return Splice(start, start + len(inner.strip()), value)
