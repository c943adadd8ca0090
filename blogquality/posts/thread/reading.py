"""Read the thread under a post."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from blogquality.extract.article.elements import ancestors, names_of
from blogquality.extract.html.marks import class_set, either
from blogquality.extract.html.page import Page
from blogquality.platforms.recognition import marks_for
from blogquality.posts.comment import Comment
from blogquality.posts.thread import announcements
from blogquality.posts.thread.comment_parts import CommentParts
from blogquality.posts.thread.finding import find_comments
from blogquality.posts.thread.linked_data import described_comments
from blogquality.posts.thread.nesting import Enclosing
from blogquality.posts.thread.times import dates_of, stamp_in
from blogquality.utils.caching import cached_property

_DEPTH = re.compile(r"(?<![a-z])(?:depth|level)[-_]?(\d{1,5})(?!\S)")
_REPLIES = re.compile(r"(?<![a-z])(?:children|indented|replies)(?![a-z])")
_SERIAL_NUMBER = re.compile(r"[0-9]{1,12}")
"""Longer ids are drawn at random, and say nothing of the order."""


class CommentThread:
    """The comments on a post's page. All but the names is read when first needed."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self.shown = find_comments(page)
        self.commenters = [each.author for each in self.shown if not each.is_pingback]
        """A name for each comment; an empty string where the markup marks none."""
        self.pingbacks = [each.author for each in self.shown if each.is_pingback]
        """Pingbacks and trackbacks, which another site's software leaves under its page's title."""

    @cached_property
    def comments(self) -> list[Comment] | None:
        """Those on this page, oldest first. None if it is unknown whether the post has any."""
        found = self._read() or _with_ids(described_comments(self._page))
        if any(each.kind == "comment" for each in found):
            return _oldest_first(found)
        is_unread = (self.announced or 0) > len(found) or self.further_urls
        return None if is_unread or self._may_have_others else _oldest_first(found)

    @cached_property
    def announced(self) -> int | None:
        """How many comments the page says that the post has. That may include pingbacks."""
        return announcements.announced_count(self._page)

    @cached_property
    def further_urls(self) -> list[str]:
        """The other pages of this post's comments, and its collapsed threads."""
        found = list(announcements.further_pages(self._page))
        collapsed = [parts.expansion_url for parts in self._parts]
        if any(collapsed):
            # The page of a collapsed comment also has the replies to it.
            pairs = zip(collapsed, self._parents, strict=True)
            found += [url for url, up in pairs if url and (up is None or not collapsed[up])]
        return [url for url in dict.fromkeys(found) if url != self._page.url]

    @property
    def _may_have_others(self) -> bool:
        page = self._page
        if announcements.comment_service([page]):
            return True  # The engine's own count of zero knows nothing of the service's comments.
        marks = marks_for(page)
        # What locks a post also hides its comments.
        is_hidden = page.has(either(marks.comment_loader, marks.password_form, marks.teaser))
        return self.announced != 0 and (is_hidden or announcements.has_placeholder(page))

    @cached_property
    def _parts(self) -> list[CommentParts]:
        keys = {each.node.mem_id for each in self.shown}
        return [CommentParts(each, keys, self._page) for each in self.shown]

    @cached_property
    def _parents(self) -> list[int | None]:
        """For each comment, the position of the one that it is nested in or indented under."""
        positions = {each.node.mem_id: index for index, each in enumerate(self.shown)}
        enclosing = Enclosing.among(positions)
        lists = Enclosing(lambda node: bool(_REPLIES.search(names_of(node, with_id=False))))
        indents: dict[int, int] = {}
        parents: list[int | None] = []
        above: list[tuple[int, int]] = []
        for index, each in enumerate(self.shown):
            if each.is_pingback:
                parents.append(None)
                continue
            outer = enclosing.at(each.node.parent)
            stated = _stated_depth(each.node, outer)
            depth = (
                _indent(lists.at(each.node.parent), lists, indents) if stated is None else stated
            )
            while above and above[-1][0] >= depth:
                above.pop()
            if outer and stated is None:
                parents.append(positions[outer.mem_id])
            else:
                parents.append(above[-1][1] if above else None)
            above.append((depth, index))
        return parents

    def _read(self) -> list[Comment]:
        if not self.shown:
            return []
        emoji_classes = class_set(marks_for(self._page).emoji_classes)
        stamps = [
            stamp_in(parts.around_text()) or parts.loose_date or None for parts in self._parts
        ]
        dates = dates_of(stamps, self._page.declared_language)
        comments = []
        for shown, parts, date in zip(self.shown, self._parts, dates, strict=True):
            text, markdown = ("", "") if parts.expansion_url else parts.content(emoji_classes)
            comments.append(
                Comment(
                    id=parts.id or "",
                    kind="pingback" if shown.is_pingback else "comment",
                    author=parts.author[0] or None,
                    author_url=parts.author_url,
                    published_at=date,
                    text=text,
                    markdown=markdown,
                )
            )
        _with_ids(comments)
        for comment, parts, parent in zip(comments, self._parts, self._parents, strict=True):
            named = parts.parent_id or (None if parent is None else comments[parent].id)
            comment.parent_id = None if named == comment.id else named
        once: dict[str, Comment] = {}
        for comment, parts in zip(comments, self._parts, strict=True):
            is_signed = comment.author and (parts.id or comment.kind == "pingback")
            if comment.markdown or (is_signed and not parts.expansion_url):
                once.setdefault(comment.id, comment)
        return list(once.values())


def _stated_depth(node: LexborNode, outer: LexborNode | None) -> int | None:
    """From a class such as `depth-2`, on the comment or on a wrapper of its own."""
    for each in (node, *ancestors(node, 3)):
        if outer and each.mem_id == outer.mem_id:
            break
        if found := _DEPTH.search(names_of(each, with_id=False)):
            return int(found[1])
    return None


def _indent(innermost: LexborNode | None, lists: Enclosing, known: dict[int, int]) -> int:
    """How many lists of replies a comment lies in."""

    def unknown(node: LexborNode | None) -> Iterator[LexborNode]:
        while node is not None and node.mem_id not in known:
            yield node
            node = lists.at(node.parent)

    for node in reversed(list(unknown(innermost))):
        outer = lists.at(node.parent)
        known[node.mem_id] = 1 + (known[outer.mem_id] if outer else 0)
    return known[innermost.mem_id] if innermost else 0


def _with_ids(comments: list[Comment]) -> list[Comment]:
    """Give each that has no id a digest, which stays the same when others are added."""
    seen: Counter[str] = Counter()
    for comment in comments:
        if not comment.id:
            key = f"{comment.author}\n{comment.published_at}\n{comment.text}"
            seen[key] += 1
            digest = hashlib.sha256(f"{seen[key]}\n{key}".encode(errors="replace"))
            comment.id = digest.hexdigest()[:16]
    return comments


def _oldest_first(comments: list[Comment]) -> list[Comment]:
    """By date, serial number or place on the page. One without a date follows its neighbour."""
    if all(_SERIAL_NUMBER.fullmatch(each.id) for each in comments):
        comments = sorted(comments, key=lambda each: int(each.id))
    moments, last = {}, float("-inf")
    for each in comments:
        moments[id(each)] = last = each.published_at.timestamp() if each.published_at else last
    return sorted(comments, key=lambda each: moments[id(each)])
