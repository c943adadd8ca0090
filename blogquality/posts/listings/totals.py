"""Find the number of posts that an archive or a topic's page states."""

import re

from blogquality.extract.html.page import Page
from blogquality.extract.html.zones import Zone

_NUMBER = r"(\d{1,3}[,.\s]\d{3}|\d{1,6})"
_POSTS = (
    "(?:blog )?posts|articles|entries|essays|beiträge|artikel|einträge|billets|entradas|artículos"
    "|artigos|articoli|berichten|inlägg|wpisów|записей|статей|постов"
)
_BEFORE = (
    r"a collection of|(?:a )?total(?: of)?:?|all|there are|insgesamt|[^\d]{0,30}!(?: currently)?"
    r"|(?:showing )?\d+ ?(?:[-–]|to) ?\d+ of|[^\d]{0,40}[(—–·|]"
)
_AFTER = r"\)|(?:in )?total|so far|found|published|(?:tagged|filed under|in category) .{1,40}"
_STATED = re.compile(
    rf"(?:(?:{_BEFORE}) ?)?{_NUMBER} (?:{_POSTS})(?: ?(?:{_AFTER}))?(?:\.(?: keep on posting\.)?)?"
    rf"|[^\d]{{0,12}}(?:共计?|共有|共計|全) ?{_NUMBER} ?(?:篇|件の記事|記事)[^\d]{{0,12}}",
    re.IGNORECASE,
)
_YEARS_POSTS = re.compile(r"(?:19|20)\d\d \w+")
"""As in the heading "2019 posts"."""
_MAX_CHARS = 90
_MAX_BLOCKS = 60
"""A total stands above the list or below it, so only so many blocks at each end are read."""


def stated_total(page: Page) -> int | None:
    """The number in a line of its own such as "123 posts", unless that is a link or in a post."""
    ends = page.blocks[:_MAX_BLOCKS] + page.blocks[_MAX_BLOCKS:][-_MAX_BLOCKS:]
    lines = (k.text for k in ends if k.zone in (Zone.BODY, Zone.CHROME) and not k.link_chars)
    short = (k for k in lines if len(k) <= _MAX_CHARS and not _YEARS_POSTS.fullmatch(k))
    matches = map(_STATED.fullmatch, short)
    return max((int(re.sub(r"\D", "", k[1] or k[2])) for k in matches if k), default=None)
