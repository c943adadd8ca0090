"""Whether the diff of home pages that differ by one new post marks only that post.

The post that it pushes off may be marked too. Posts are known from the feeds, and a post's part of
a page is each largest element that links to it and to no other post.
"""

import sys
from collections import Counter
from itertools import pairwise

from blogquality.analysis.changes.blocks import blocks_of
from blogquality.analysis.changes.diff import Diff
from blogquality.extract import urls
from blogquality.extract.html.segments import segment, without_unseen

from histories import histories


def path(url: str) -> str:
    return urls.path_of(url).rstrip("/")


class Home:
    """One version of a home page, with the tree in which the diff finds its items."""

    def __init__(self, page, posts: set[str]) -> None:
        self._page, self._posts = page, posts
        self.body = without_unseen(page.new_tree())
        self.blocks = blocks_of(page, segment(self.body))
        self.posts = self._linked(self.body)

    def _linked(self, node) -> set[str]:
        found = (self._page.resolve(a.attributes["href"] or "") for a in node.css("a[href]"))
        return {path(url) for url in found if url} & self._posts

    def parts_of(self, wanted: set[str]) -> set[int]:
        parts = set()
        for node in self.body.css("a[href]"):
            if (own := self._linked(node)) and own <= wanted:
                while node.parent.tag != "body" and self._linked(node.parent) == own:
                    node = node.parent
                parts.add(node.mem_id)
        return parts


def rest_of(body, parts: set[int]) -> list[str]:
    """The words and addresses of a page outside some elements."""
    found, waiting = [], [body]
    while waiting:
        node = waiting.pop()
        if node.tag == "-text":
            found += node.text_content.split()
        elif node.mem_id not in parts and node.is_element_node:
            found += [node.attributes.get(k) for k in ("href", "src") if node.tag in ("a", "img")]
            waiting += reversed(list(node.iter(include_text=True)))
    return found


def judged(history):
    """For each pair with one new post: whether nothing else differs, and the wrong marks.

    Where more differs, a mark counts as wrong if both have that item equally often, even if it
    has truly moved, as in a tag cloud.
    """
    posts = {path(k.link) for _, feed in history.feeds for k in feed.entries if k.link}
    posts.discard(path(history.home[0].url))
    homes = ((capture, Home(capture.page, posts)) for capture in history.home)
    for (_, old), (capture, new) in pairwise(homes):
        before, after = old.posts, new.posts
        if len(after - before) == 1 and len(before - after) <= 1 and before & after:
            gone, come = old.parts_of(before - after), new.parts_of(after - before)
            rests = [
                [k for block in home.blocks for k in block.items if _is_outside(k, parts)]
                for home, parts in ((old, gone), (new, come))
            ]
            marked = {k for c in Diff(old.blocks, new.blocks).changes for k in (c.old, c.new)}
            outside = [item for rest in rests for item in rest if item in marked]
            one, other = (Counter(item.content for item in rest) for rest in rests)
            is_only_change = rest_of(old.body, gone) == rest_of(new.body, come)
            wrong = [k for k in outside if is_only_change or one[k.content] == other[k.content]]
            yield capture, is_only_change, wrong


def _is_outside(item, parts: set[int]) -> bool:
    return parts.isdisjoint(element.mem_id for element in item.ancestors)


if __name__ == "__main__":
    counts = Counter()
    for history in histories():
        for capture, is_only_change, wrong in judged(history):
            counts[is_only_change, not wrong] += 1
            if wrong and "-v" in sys.argv:
                print(capture.url, capture.captured_at, len(wrong), wrong[0].content)
    for is_only_change, what in ((True, "nothing else"), (False, "something else too")):
        clean, total = counts[is_only_change, True], counts[is_only_change, False]
        print(f"One new post and {what}: {clean} of {clean + total} pairs have no wrong mark")
