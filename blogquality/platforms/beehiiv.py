"""beehiiv. A blog has a feed only if its owner turns that on, and then on another host."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

BEEHIIV = Platform(
    name="beehiiv",
    signature="link[rel*=icon][href*='//media.beehiiv.com/']",
    has_unmarked_previews=True,
    marks=Marks(
        comment_loader="meta[property='og:image'][content*='beehiiv.com']",
        post_body="#content-blocks",
    ),
    patterns=Patterns(blog_host=r"beehiiv\.com"),
)
