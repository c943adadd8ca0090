"""Substack, on its subdomains and on own domains."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns
from blogquality.platforms.substack_api import ARCHIVE_API
from blogquality.platforms.substack_comments import SUBSTACK_COMMENTS

_MARKS = Marks(
    comment_loader="link[href*='substackcdn.com']",
    possible_comment="div.comment:has(> .comment-anchor)",
    comment_author=".commenter-name, .comment a[href*='/profile/']",
    comment_count=".comments-section-title, .post-ufi-comment-button",
    post_body=".available-content .body",
    furniture=".subscription-widget-wrap, .subscription-widget-wrap-editor",
    # A free post may have a `modal-paywall`, which only keeps readers from commenting.
    teaser="div.paywall:not(.modal-paywall):has(.paywall-title)",
)
SUBSTACK = Platform(
    name="substack",
    signature="link[rel=stylesheet][href*='//substackcdn.com/']",
    traces=("substackcdn.com",),
    feed="feed",
    api=ARCHIVE_API,
    comments=SUBSTACK_COMMENTS,
    marks=_MARKS,
    patterns=Patterns(blog_host=r"substack\.com", topic_feed_url=r"[?&]sectionId=\d"),
)
