"""Bear, at bearblog.dev and on own domains."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

BEAR = Platform(
    name="bear",
    signature="meta[content=look-for-the-bear-necessities]",
    has_generator_tag=False,
    feed="feed/",
    # It bans a client that makes over 10 requests in 10 seconds.
    shared_delay=1.1,
    banned_paths=(".php", "pot-of-honey"),
    marks=Marks(furniture="#upvote-form"),
    patterns=Patterns(blog_host=r"bearblog\.dev"),
)
