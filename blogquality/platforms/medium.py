"""Medium, at medium.com, on its subdomains and on own domains."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

MEDIUM = Platform(
    name="medium",
    signature="link[href^='android-app://com.medium.reader'], meta[content='com.medium.reader']",
    has_generator_tag=False,
    feed="/feed{folder}",
    is_listed_by_feed_only=True,
    has_blog_in_each_folder=True,
    marks=Marks(
        comment_loader="meta[content='com.medium.reader']",
        post_date="[data-testid=storyPublishDate]",
        post_author="head:has(> meta[content='com.medium.reader']) > meta[name=author]",
    ),
    patterns=Patterns(blog_host=r"medium\.com"),
)
