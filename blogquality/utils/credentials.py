"""Take the name and password out of a URL, even of one that no URL parser accepts."""

import re
from array import array
from collections.abc import Sequence

_END = r"""(?:[/\\?#\s,;|"'<>)]|$)"""
_HOST = rf"(?:(?:[\w%-]++\.)+[\w%-]++\.?|localhost|\[[\da-f:.]+\]|[\w-]++(?=:\d))(?::\d*)?{_END}"
# What only looks like `name:password` is a host with its port, or `mailto:` and the like.
_HOST_AND_PORT = (
    rf"(?:[\w-]++\.[\w.-]++|localhost):\d*+{_END}|[\w-]++:\d++(?![/?#][^\s/=@,;|]++@){_END}"
)
_NO_NAME = r"(?:mailto|e?-?mail|acct|xmpp|sips?|site):|https?[:/]|['@]"
_NAME = rf"""(?!{_HOST_AND_PORT})[^\s/\\?#:,;|"<>\[]{{0,256}}+:(?!\s|//)"""
_ANY = r"(?:(?!://)[^\r\n\t])"
_WORD = r"(?:(?!://)[^\s,;|])"
_FIELD_START = r"""(?<![^\s,;|"'<])"""

_AFTER_SCHEME = re.compile(
    rf"(:[/\\]{{2,3}}+|\bhttps?(?::[/\\]?|//)(?![/\\])|{_FIELD_START}//)(?:"
    rf"{_NAME}{_ANY}{{0,2048}}?@(?={_HOST})"  # up to the first likely host
    rf"|{_NAME}{_ANY}{{0,2048}}@"
    r"""|[^\s/\\?#,;|"<>]{0,2048}@)""",  # a token alone
    re.I,
)
_WITHOUT_SCHEME = re.compile(
    rf"{_FIELD_START}(?!{_NO_NAME})(?:"
    rf"{_NAME}{_WORD}{{1,2048}}?@(?={_HOST})"
    # A separator is the password's only if no URL stands before the `@`.
    rf"|(?<![^\n]){_NAME}(?:(?!://|\.\w\w)\S){{1,256}}@"
    rf"|[\w.%+-]{{1,256}}+@(?=[\w.:-]++/))",
    re.I,
)


def without_credentials(text: str) -> str:
    """The text less the `name:password@` of each URL in it.

    People do not escape passwords, so one may hold any character. E-mail addresses stay, and so
    does an `@` in a path or a query.
    """
    if "@" not in text:
        return text
    return _WITHOUT_SCHEME.sub("", _AFTER_SCHEME.sub(r"\1", text))


def kept_offsets(text: str) -> Sequence[int]:
    """The offset in `text` of each character that `without_credentials` keeps."""
    kept: Sequence[int] = range(len(text))
    for pattern, left in ((_AFTER_SCHEME, r"\1"), (_WITHOUT_SCHEME, "")):
        if "@" in text and (matches := list(pattern.finditer(text))):
            fewer, position = array("Q"), 0
            for match in matches:
                fewer.extend(kept[position : match.start() + len(match.expand(left))])
                position = match.end()
            fewer.extend(kept[position:])
            kept, text = fewer, pattern.sub(left, text)
    return kept
