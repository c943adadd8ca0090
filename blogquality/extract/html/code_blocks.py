"""Read a highlighted listing within lexbor. Its spans are half the nodes of a technical blog."""

from selectolax.lexbor import LexborNode

_MORE_THAN_STYLES = "pre :not(span, code, b, i, em, strong, var, br)"
_AT_DEPTH = ["pre" + " > *" * levels for levels in range(1, 9)]


def is_only_styled(listing: LexborNode) -> bool:
    """Whether a `<pre>` holds nothing but text, its colours and line breaks."""
    return listing.css_first(_MORE_THAN_STYLES) is None


def depth_within(listing: LexborNode) -> int | None:
    """How many levels of elements lie in such a `<pre>`. None if more than highlighters make."""
    return next((n for n, each in enumerate(_AT_DEPTH) if listing.css_first(each) is None), None)


def text_within(listing: LexborNode) -> str:
    """The text of such a `<pre>`, with a line feed for each `<br>`."""
    if (line_break := listing.css_first("br")) is None:
        return listing.text()
    kind, nodes = line_break.tag_id, listing.traverse(include_text=True)
    return "".join(["\n" if node.tag_id == kind else node.text_content or "" for node in nodes])
