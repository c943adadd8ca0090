"""A post's comments as Markdown: a quotation for each, with its replies quoted within it."""

from collections.abc import Sequence

from blogquality.extract.article.inline import TEXT, StyledText, markdown_lines
from blogquality.posts.comment import Comment
from blogquality.posts.thread.reading_order import ThreadedComment, name_of, threaded


def thread_markdown(comments: Sequence[Comment]) -> str:
    lines = ["## Comments"]
    for each in threaded(comments):
        body = markdown_of(each.comment)
        lines.append("> " * each.depth)
        own = [_byline(each), "", *body.splitlines()] if body else [_byline(each)]
        lines += ("> " * (each.depth + 1) + line for line in own)
    return "\n".join(line if line.strip("> ") else line.rstrip() for line in lines)


def markdown_of(comment: Comment) -> str:
    """A pipeline may have given a comment only its text."""
    lines = (_line(StyledText(TEXT, text)) for text in comment.text.splitlines())
    return comment.markdown or "\n\n".join(lines)


def _byline(each: ThreadedComment) -> str:
    facts = (
        each.when,
        "pingback" if each.comment.kind == "pingback" else None,
        f"in reply to {name_of(each.answers)}" if each.answers else None,
    )
    name = StyledText(TEXT, each.name, "**", each.comment.author_url or "")
    return _line(name, *(StyledText(TEXT, f" · {fact}") for fact in facts if fact))


def _line(*runs: StyledText) -> str:
    return " ".join(markdown_lines(list(runs)))
