"""The signs of comments on any of a blog's pages: forms, and links that state a count."""

import re

from blogquality.extract.html.page import Page
from blogquality.platforms.recognition import PATTERNS, marks_for
from blogquality.posts.thread.announcements import COUNT

_FORM = "form[action*=comment i], textarea[name*=comment i]"
_NONE = re.compile(r"\b(?:no|keine?|leave|add|sin|nessun|нет|بدون)\b|hinterlass|schreib|暂无", re.I)
_ONE = re.compile(r"\b(?:one|ein|eine|un|один|یک)\b", re.I)
_TO_COMMENTS = re.compile(
    rf"#(?:comments?|respond|comment-form|kommentare)$|{PATTERNS.comment_link}"
)


def invites_comments(page: Page) -> bool:
    """Whether a page has a form for a comment, or links such as "3 comments"."""
    has_form = page.has(f"{_FORM}, {marks_for(page).comment_form}")
    return has_form or bool(listed_comment_counts(page))


def listed_comment_counts(page: Page) -> list[int]:
    """The numbers in links such as "3 comments" and "Keine Kommentare", one for each post."""
    counts: dict[str, int] = {}
    for anchor in page.outline.anchors:
        if not _TO_COMMENTS.search(anchor.href):
            continue
        post = anchor.href.partition("#")[0]
        if found := COUNT.search(anchor.label):
            counts[post] = int(found[1] or found[2] or found[3])
        elif _NONE.search(anchor.label) or (anchor.href.endswith("#respond") and anchor.label):
            counts.setdefault(post, 0)
        elif _ONE.search(anchor.label):
            counts[post] = 1
    return list(counts.values())
