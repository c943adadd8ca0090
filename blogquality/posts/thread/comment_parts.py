"""Take one comment apart: its text, and the byline, date and links around it."""

import re
from collections.abc import Container, Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from blogquality.extract import urls
from blogquality.extract.article.conversion import convert
from blogquality.extract.article.elements import ancestors, label_of, names_of, walk
from blogquality.extract.article.written_dates import written_dates
from blogquality.extract.html.outline import BLOCKS
from blogquality.extract.html.page import Page
from blogquality.extract.html.vocabulary import name_pattern
from blogquality.extract.text.words import squeeze
from blogquality.posts.thread.finding import PINGBACK_LABEL, ShownComment, id_in, neighbour
from blogquality.posts.thread.times import stamp_in
from blogquality.utils.caching import cached_property

_TEXT = re.compile(
    r"(?:omm?ent\w{0,4}|omentario)[-_]*(?:item[-_]*)?(?:text|txt|content|body|message|copy|entry)"
    r"(?![\w-])|(?<!\S)[ep]-content(?!\S)"
)
_MAYBE_TEXT = re.compile(r"(?<!\S)(?:content|text|body|message|comment)(?!\S)")
_TOOL_NAMES = (
    r"reply|respond|actions?|likes?|votes?|voting|rating|karma|edit(?:ed|time)?|share|report|flag"
    r"|toggle|controls?|links|more-replies|collapser|continue|parent|title|moderation|badge|ip"
)
_TOOLS = name_pattern(_TOOL_NAMES)
_FURNITURE = name_pattern(
    _TOOL_NAMES,
    r"(?:comment)?(?:author|autor|meta|metadata|date|time|info|infos|head|header|footer|number)",
    r"(?:gr)?avatar|userpic|user|username|poster|commenter|byline|submitted|says|vcard|h-card",
    r"datetime|timestamp|published|posted|permalink|counter|count",
)
_PARENT = re.compile(r"(?<!\S)(?:comment[-_]?)?parent(?:[-_]link)?(?!\S)|in-reply-to")
_THREAD = re.compile(r"[?&]thread=(\d+)")
_NAME = name_pattern(r"name|username|nick|nickname|user|commenter|poster|autor|auteur")
_ACTION = re.compile(
    r"\W*(?:reply|reply to this(?: comment)?|log in to reply|antworten|répondre|responder|rispondi"
    r"|ответить|回复|返信|quote|zitieren|edit|bearbeiten|delete|like|report|permalink)\W*",
    re.I,
)
_ACTION_URL = re.compile(r"[?&](?:replytocom|replyto|like_comment)=|#respond$|^javascript:")
_SAYS = r"(?:says|said|wrote|writes|sagte?|schrieb|schreibt|meinte?|a dit|dit|dice|dijo|说)"
_AFTER_NAME = re.compile(rf"(?:^|\s+)(?:{_SAYS}|hat gesagt)\s*(?::|：|…|\.\.\.|$).*|\s*[|:,–—]\s*$")
_BEFORE_NAME = re.compile(
    r"\W*(?:(?:posted|comment|submitted|written) by|by|kommentar von|von|par|rédigé par)\b:?\s+",
    re.I,
)
_BYLINE = re.compile(
    rf"{_BEFORE_NAME.pattern}.{{1,80}}[|—]|.{{1,60}} {_SAYS}\s*(?::|…|\.\.\.)$", re.I
)
_NAME_END = re.compile(r"\s+(?:[|–—@•·-]|(?:on|am|le|at|el)(?= |$))|\s*[,(]\s*$")
_LEFTOVER = re.compile(rf"\A\s*(?:(?:{_SAYS}\s*)?[:：]\\?\s+|[|–—]\\?\s*\n)|\s[|·]\Z", re.I)
_MAX_LINE_CHARS, _MAX_FILLER_CHARS, _MAX_NAME_CHARS = 200, 45, 60


class CommentParts:
    """The parts of one comment. `others` has the `mem_id`s of all, to leave replies out."""

    def __init__(self, shown: ShownComment, others: Container[int], page: Page) -> None:
        self._shown, self._others, self._page = shown, others, page
        self._own: list[LexborNode] = []
        """Its elements, less replies and what quotations hold."""
        self._furniture: dict[int, LexborNode] = {}
        self._in_furniture: set[int] = set()
        for part in (*shown.beside, shown.node):
            self._gather(part)
        self._text_node = self._find_text()
        self._lines = list(self._bylines())

    def _gather(self, root: LexborNode) -> None:
        skips: set[int] = set()
        for node, tag, starts in walk(root, skips):
            if not starts or tag[0] == "-":
                continue
            key, is_comment = node.mem_id, node.mem_id == self._shown.node.mem_id
            if not is_comment and (key in self._others or tag in ("pre", "form", "svg", "script")):
                skips.add(key)
                continue
            self._own.append(node)
            is_beside = key == root.mem_id and not is_comment
            if is_beside or (not is_comment and _is_furniture(node, tag)):
                self._furniture[key] = node
            if key in self._furniture or (node.parent and node.parent.mem_id in self._in_furniture):
                self._in_furniture.add(key)
            elif tag == "blockquote" and not is_comment and not _TEXT.search(names_of(node)):
                skips.add(key)

    def _find_text(self) -> LexborNode | None:
        """The innermost element that is named as the text; of several, the longest."""
        found = {}
        for node in self._own:
            if node.mem_id == self._shown.node.mem_id or node.mem_id in self._furniture:
                continue
            names = names_of(node, with_id=False)
            is_sure = _TEXT.search(names) or node.attributes.get("itemprop") in (
                "text",
                "commentText",
                "reviewBody",
            )
            may_be = node.tag in BLOCKS and node.mem_id not in self._in_furniture
            if is_sure or (may_be and _MAYBE_TEXT.search(names)):
                found[node.mem_id] = node
        filled = {key: node for key, node in found.items() if label_of(node)} or found
        outer = {each.mem_id for node in filled.values() for each in ancestors(node, 10)}
        inner = (node for key, node in filled.items() if key not in outer)
        return max(inner, key=lambda node: len(label_of(node)), default=None)

    def _bylines(self) -> Iterator[LexborNode]:
        """Short lines of no telling class that have the author, the date or a link to reply."""
        written = self._written()
        for node in self._own:
            key = node.mem_id
            if key in self._in_furniture or key in written or key == self._shown.node.mem_id:
                continue
            is_line = node.tag in BLOCKS or node.tag in ("small", "cite")
            if not is_line or any(child.tag in BLOCKS for child in node.iter()):
                continue
            if len(label := label_of(node)) <= _MAX_LINE_CHARS and self._is_byline(node, label):
                yield node

    def _written(self) -> set[int]:
        """The elements of the text, if it is known to have no byline in it."""
        text, author = self._text_node, self._shown.author_node
        if text is None:
            return set()
        inside = {text.mem_id}
        for node in self._own:
            if node.parent and node.parent.mem_id in inside:
                inside.add(node.mem_id)
        is_apart = author.mem_id not in inside if author else bool(self._in_furniture - inside)
        return inside if is_apart else {text.mem_id}

    def _is_byline(self, node: LexborNode, label: str) -> bool:
        signs = [each for each in islice(node.traverse(), 30) if self._is_sign(each)]
        rest = len(label) - sum(len(label_of(sign)) for sign in signs)
        if signs:
            return rest <= _MAX_FILLER_CHARS
        is_dated = len(label) <= 2 * _MAX_FILLER_CHARS and any(written_dates(label, True))
        is_dated = is_dated and not self._has_marked_date
        is_stamp = (
            node.tag != "p" or re.search(r"\d:\d\d|^\W*\d", label) or node.css_first("b, strong")
        )
        return bool(is_dated and is_stamp and label[-1] not in "!?") or (
            bool(_BYLINE.match(label)) and not self._shown.author
        )

    @cached_property
    def _has_marked_date(self) -> bool:
        """If so, another line with a date is the reader's."""
        marked = (n for n in self._own if n.mem_id in self._furniture or self._is_sign(n))
        return stamp_in(marked) is not None

    def _is_sign(self, node: LexborNode) -> bool:
        author = self._shown.author_node
        if node.tag == "time" or (author and node.mem_id == author.mem_id):
            return True
        if node.tag != "a":
            return False
        href = node.attributes.get("href") or ""
        is_permalink = self.id is not None and (
            id_in(href.partition("#")[2]) == self.id or href.endswith(f"/comment/{self.id}")
        )
        is_action = _ACTION_URL.search(href) or _ACTION.fullmatch(label_of(node))
        return is_permalink or bool(is_action and not _is_in_sentence(node))

    @cached_property
    def id(self) -> str | None:
        """What the engine calls it."""
        node, before = self._shown.node, neighbour(self._shown.node, "prev")
        anchors = [before] if before and before.tag == "a" and not before.first_child else []
        wrappers = [each for each in ancestors(node, 1) if each.tag == "li"]
        for each in (node, *self._own, *anchors, *wrappers):
            given = each.attributes
            if each is not node and each.mem_id in self._others:
                continue
            number = given.get("data-comment-id") or given.get("data-commentid")
            if found := id_in(given.get("id")) or id_in(given.get("name")) or number:
                return found[:100]
        links = (each for each in self._own if each.mem_id in self._in_furniture)
        fragments = ((each.attributes.get("href") or "").partition("#")[2] for each in links)
        return next(filter(None, map(id_in, fragments)), None)

    @property
    def parent_id(self) -> str | None:
        """The comment that it says it answers, which need not be on this page."""
        given = self._shown.node.attributes
        if (number := given.get("data-parent-id") or given.get("data-parent")) and number != "0":
            return number[:100]
        for link in (node for node in self._own if node.tag == "a"):
            if _PARENT.search(" ".join(map(names_of, (link, *ancestors(link, 1))))):
                return id_in((link.attributes.get("href") or "").partition("#")[2])
        return None

    @property
    def expansion_url(self) -> str | None:
        """Where a collapsed comment can be read."""
        if self._text_node is not None or self.id is None:
            return None
        hrefs = (each.attributes.get("href") or "" for each in self._own if each.tag == "a")
        own = (href for href in hrefs if (found := _THREAD.search(href)) and found[1] == self.id)
        return next(map(self._page.resolve, own), None)

    def around_text(self) -> Iterator[LexborNode]:
        """The elements that may have its date, which is never taken from what the reader wrote."""
        lines = {line.mem_id for line in self._lines}
        for node in self._own:
            if node.mem_id in lines or (node.parent and node.parent.mem_id in lines):
                lines.add(node.mem_id)
                yield node
            elif node.mem_id in self._in_furniture or node.tag == "meta" or self._is_sign(node):
                yield node

    @cached_property
    def author(self) -> tuple[str, LexborNode | None]:
        """The name, and the element that has it."""
        if self._shown.author:
            return _bare_name(self._shown.author), self._shown.author_node
        around = [n for n in self.around_text() if not (self._is_sign(n) or _is_tool(n))]
        named = [node for node in around if _NAME.search(names_of(node, with_id=False))]
        stressed = [node for node in around if node.tag in ("a", "b", "strong")]
        lines = [*self._lines, *(n for n in around if n.tag in BLOCKS)]
        for node in (*named, *self._before_text(), *stressed, *lines):
            name = _bare_name(_before_date(label_of(node)))
            limit = _MAX_LINE_CHARS if self._shown.is_pingback else _MAX_NAME_CHARS
            if re.search(r"[^\W\d]", name) and len(name) <= limit and not _ACTION.fullmatch(name):
                return name, node
        return "", None

    def _before_text(self) -> Iterator[LexborNode]:
        """The links and headings with which it starts, outside what is named as its text."""
        text = self._text_node
        for node in self._own:
            if (text and node.mem_id == text.mem_id) or (not text and node.tag == "p"):
                return
            is_stressed = node.tag in ("a", "b", "strong", "h3", "h4", "h5", "h6")
            if not is_stressed or self._is_sign(node) or node.mem_id in self._in_furniture:
                continue
            if text or self._shown.is_pingback or _starts(node, self._shown.node):
                yield node

    @property
    def author_url(self) -> str | None:
        """The link on the author's name."""
        name, node = self.author
        if node is None:
            return None
        inside = (each for each in islice(node.traverse(), 30) if each.tag == "a")
        links = [each for each in inside if (label := label_of(each)) and label.startswith(name)]
        for link in (*links, *(each for each in ancestors(node, 3) if each.tag == "a")):
            href = (link.attributes.get("href") or "").strip()
            # Resolving would turn an e-mail address typed as a website into its provider's site.
            if href and not re.match(r"(?:\w+://)?[^/]*@", href):
                url = self._page.resolve(href)
                if url and urls.identity(url) != urls.identity(self._page.url):
                    return url
        return None

    def content(self, emoji_classes: frozenset[str]) -> tuple[str, str]:
        """Its own words, as plain text and as Markdown."""
        body = self._text_node or self._shown.node
        signs = {node.mem_id for node in self._own if self._is_sign(node)}
        if (name := self.author[1]) is not None and name.tag != "p":
            signs.add(name.mem_id)
        lines = {line.mem_id for line in self._lines}
        written = self._written()
        quoted = {n.mem_id for n in self._own if n.mem_id in written and _is_in_sentence(n)}
        signs, furniture = signs - quoted, set(self._furniture) - quoted
        # If nothing is left, the words share a line with the name, or have a misleading class.
        for left_out in (signs | lines | furniture, signs | furniture, signs):

            def is_left_out(node: LexborNode, _: str, keys: set[int] = left_out) -> bool:
                key = node.mem_id
                return key != body.mem_id and (key in keys or key in self._others)

            found = convert(body, self._page.base, is_left_out, emoji_classes)
            if not found.is_empty or self._shown.is_pingback:
                break
        text, markdown = found.text, found.markdown
        if body.tag in ("li", "blockquote"):  # whose bullet or bar is not the reader's
            markdown = "\n".join(line[2:] for line in markdown.split("\n"))
        if self.loose_date and "\n" in text and "\n" in markdown:
            if self.loose_date in text.partition("\n")[0]:
                text, markdown = text.partition("\n")[2], markdown.partition("\n")[2]
            elif self.loose_date in text.rpartition("\n")[2]:
                text, markdown = text.rpartition("\n")[0], markdown.rpartition("\n")[0]
        return self._trimmed(text), self._trimmed(markdown)

    @cached_property
    def loose_date(self) -> str:
        """The rest of the name's line, if it is a date that has no element of its own."""
        name = self.author[1]
        pieces: list[str] = []
        node = name.next if name is not None and name.tag not in BLOCKS else None
        while node is not None and node.tag not in BLOCKS and node.tag != "br" and len(pieces) < 10:
            if node.tag == "-text":
                pieces.append(node.text_content or "")
            elif node.is_element_node and node.mem_id not in self._in_furniture:
                pieces.append("" if self._is_sign(node) else label_of(node))
            node = node.next
        line = squeeze("".join(pieces))
        return line if len(line) <= _MAX_FILLER_CHARS and any(written_dates(line, True)) else ""

    def _trimmed(self, text: str) -> str:
        """Less the loose words and dashes that stood beside the name."""
        if self._shown.is_pingback and (label := PINGBACK_LABEL.match(text)):
            text = text[label.end() :]
        return _LEFTOVER.sub("", text).strip()


def _is_furniture(node: LexborNode, tag: str) -> bool:
    names = names_of(node, with_id=False)
    if tag in ("header", "footer", "time") or _FURNITURE.search(names):
        return not _TEXT.search(names) and (
            len(label_of(node)) <= _MAX_LINE_CHARS or tag in ("header", "footer")
        )
    return False


def _is_in_sentence(node: LexborNode) -> bool:
    beside = (each.text_content or "" for each in (node.prev, node.next) if each)
    return node.tag not in BLOCKS and any(re.search(r"[^\W\d]", text) for text in beside)


def _is_tool(node: LexborNode) -> bool:
    return any(_TOOLS.search(names_of(each, with_id=False)) for each in (node, *ancestors(node, 1)))


def _starts(node: LexborNode, comment: LexborNode) -> bool:
    label = label_of(node)
    return bool(label) and label_of(comment).startswith(label) and label_of(comment) != label


def _before_date(line: str) -> str:
    start = next((start for start, _ in written_dates(line, True)), len(line))
    name = _BEFORE_NAME.sub("", line[:start], count=1) if _BEFORE_NAME.match(line) else line[:start]
    end = _NAME_END.search(name) if name != line or "|" in name else None
    return (
        "" if re.search(r"\d:\d\d|\bago$|^\d+ ?\w$", name := name[: end and end.start()]) else name
    )


def _bare_name(name: str) -> str:
    """ "Ann" of "Posted by Ann" and "Ann said…"."""
    if (before := _BEFORE_NAME.match(name)) and re.match(r"\W*(?:by |\w+ (?:by|von|par)\b)", name):
        name = name[before.end() :]
    return _AFTER_NAME.sub("", name).strip()
