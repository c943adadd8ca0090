"""Read a feed of comments, of whichever platform."""

import re
from datetime import UTC, datetime

from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.feeds.reader import parse_feed
from blogquality.platforms.api import ApiReply
from blogquality.platforms.comments_api import CommentsPage, ListedComment

_ID = re.compile(r"#(?:(?:div-|li-)?comment[-_]?|isso-|c(?=\d))?([\w-]+)$")
_PASSWORD_FORM = re.compile(r"<input[^<>]{1,200}password", re.I)
_PINGBACK = re.compile(r"\s*(?:<p>)?\s*\[(?:…|\.\.\.|&#8230;|&hellip;)\]")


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
        is_pingback=bool(_PINGBACK.match(entry.html)),
    )
