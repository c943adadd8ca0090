"""Comments as pages show them: the system in use, and the counts that they state."""

import re

from blogquality.extract.html.page import Page
from blogquality.platforms.comment_services import COMMENT_SERVICES
from blogquality.platforms.recognition import PATTERNS, marks_for

_FORM = "form[action*=comment i], textarea[name*=comment i]"
_THREAD_HEADINGS = ":is(h2, h3, h4):is(#comments, #comments-title, .comments-title)"
_COUNT = re.compile(
    r"(\d{1,6})\s*(?:条|個|个|件の)?\s*(?:comment|kommentar|comentari|comentári|komentar|reacti"
    r"|response|repl[yi]|antwort|коммент|отзыв|نظر|دیدگاه|评论|評論|コメント)"
    r"|(?:comment|kommentar|comentari|коммент|评论|نظر)\w*\s*[(:（]\s*(\d{1,6})|^\W*(\d{1,6})\W*$",
    re.I,
)
_NONE = re.compile(r"\b(?:no|keine?|leave|add|sin|nessun|нет|بدون)\b|hinterlass|schreib|暂无", re.I)
_ONE = re.compile(r"\b(?:one|ein|eine|un|один|یک)\b", re.I)
_TO_COMMENTS = re.compile(
    rf"#(?:comments?|respond|comment-form|kommentare)$|{PATTERNS.comment_link}"
)


def comment_service(pages: list[Page]) -> str | None:
    """The name of the service whose embed the pages have, if any."""
    for name, traces in COMMENT_SERVICES.items():
        if any(trace in page.html for page in pages for trace in traces):
            return name
    return None


def invites_comments(page: Page) -> bool:
    """Whether a page has a form for a comment, or links such as "3 comments"."""
    has_form = page.has(f"{_FORM}, {marks_for(page).comment_form}")
    return has_form or bool(listed_comment_counts(page))


def announces_comments(page: Page) -> bool:
    """Whether a post's page has a heading such as "3 comments" over its thread."""
    for heading in page.css(_THREAD_HEADINGS)[:3]:
        if found := _COUNT.search(heading.text()[:200]):
            return int(found[1] or found[2] or found[3]) > 0
    return False


def listed_comment_counts(page: Page) -> list[int]:
    """The numbers in links such as "3 comments" and "Keine Kommentare", one for each post."""
    counts: dict[str, int] = {}
    for anchor in page.outline.anchors:
        if not _TO_COMMENTS.search(anchor.href):
            continue
        post = anchor.href.partition("#")[0]
        if found := _COUNT.search(anchor.label):
            counts[post] = int(found[1] or found[2] or found[3])
        elif _NONE.search(anchor.label) or (anchor.href.endswith("#respond") and anchor.label):
            counts.setdefault(post, 0)
        elif _ONE.search(anchor.label):
            counts[post] = 1
    return list(counts.values())
