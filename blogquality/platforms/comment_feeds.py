"""Read a feed of comments, of whichever platform."""

import re
from datetime import UTC, datetime

from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.feeds.reader import parse_feed
from blogquality.platforms.api import ApiReply
from blogquality.platforms.comments_api import CommentsPage, ListedComment

_ID = re.compile(r"#(?:(?:div-|li-)?comment[-_]?|isso-|c(?=\d))?([\w-]+)$")
_PASSWORD_FORM = re.compile(r"<input[^<>]{1,200}password", re.I)
# What engines store of the linking page: a pingback's excerpt, or a trackback's title and excerpt.
PINGBACK_EXCERPT = re.compile(r"\[(?:…|\.\.\.)\].*\[(?:…|\.\.\.)\]", re.S)
_TITLED_EXCERPT = re.compile(r"\s*(?:<p>)?<strong>[^<>]+</strong>\s*(?:</p>|\n\n)")


def feed_of_comments(reply: ApiReply) -> Feed:
    feed = parse_feed(reply.url, reply.body, reply.header("Content-Type"), datetime.now(UTC))
    if feed.is_cut:
        raise ValueError("the feed is cut short")
    if feed.entries and not feed.holds_comments:
        raise ValueError("the feed holds posts")
    return feed


def read_comment_feed(reply: ApiReply) -> CommentsPage:
    """Such a feed has the newest comments, and names no parents."""
    found = map(comment_of_entry, feed_of_comments(reply).entries)
    return CommentsPage([comment for comment in found if comment])


def comment_of_entry(entry: Entry) -> ListedComment | None:
    """None unless its link leads to a comment on a page."""
    if not (anchor := _ID.search(entry.link)):
        return None
    return ListedComment(
        id=anchor[1],
        html=None if _PASSWORD_FORM.search(entry.html) else entry.html,
        post_url=entry.link,
        author=entry.author,
        published_at=entry.date,
        is_pingback=is_pingback(entry),
    )


def is_pingback(entry: Entry) -> bool:
    """Whether an entry of a comments feed has the form of a pingback or a trackback."""
    is_trackback = _TITLED_EXCERPT.match(entry.html) and entry.text.endswith(("…", "...", "…]"))
    return bool(is_trackback or PINGBACK_EXCERPT.fullmatch(entry.text))
