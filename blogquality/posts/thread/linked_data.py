"""The comments that a page describes in JSON-LD, in the vocabulary of schema.org."""

from blogquality.errors import Refusal
from blogquality.extract.article.conversion import convert
from blogquality.extract.article.linked_data import LinkedData, Thing
from blogquality.extract.dates import parse_local_date
from blogquality.extract.html.limits import DEFAULT_LIMITS
from blogquality.extract.html.page import Page, parse_html
from blogquality.posts.comment import Comment
from blogquality.posts.thread.finding import id_in


def described_comments(page: Page) -> list[Comment]:
    """In the page's order. The `id` is empty where the engine's is not given."""
    if '"Comment"' not in page.html:
        return []
    comments = []
    waiting: list[tuple[object, str | None]] = [(LinkedData(page).raw("comment"), None)]
    while waiting:
        value, parent_id = waiting.pop()
        if isinstance(value, list):
            waiting += [(each, parent_id) for each in reversed(value)]
        elif isinstance(value, dict) and (comment := _comment(value, parent_id, page)):
            comments.append(comment)
            waiting.append((value.get("comment"), comment.id or None))
    return comments


def _comment(thing: Thing, parent_id: str | None, page: Page) -> Comment | None:
    try:
        body = parse_html(_text(thing, "text", "description"), DEFAULT_LIMITS).body
    except Refusal:
        return None
    if body is None or (content := convert(body, page.base, lambda *_: False)).is_empty:
        return None
    author = thing.get("author")
    person = author if isinstance(author, dict) else {"name": author}
    return Comment(
        id=id_in(_text(thing, "@id", "url").partition("#")[2]) or "",
        parent_id=parent_id,
        author=_text(person, "name") or None,
        author_url=_text(person, "url") or None,
        published_at=parse_local_date(_text(thing, "dateCreated", "datePublished")),
        text=content.text,
        markdown=content.markdown,
    )


def _text(thing: Thing, *names: str) -> str:
    return next((value for name in names if isinstance(value := thing.get(name), str)), "")
