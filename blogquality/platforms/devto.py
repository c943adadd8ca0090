"""DEV, which has a blog in each folder of dev.to."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.devto_api import ARTICLES_API
from blogquality.platforms.devto_comments import DEV_COMMENTS
from blogquality.platforms.patterns import Patterns

DEVTO = Platform(
    name="dev.to",
    signature="meta[property='forem:name']",
    feed="/feed{folder}",
    api=ARTICLES_API,
    has_blog_in_each_folder=True,
    comments=DEV_COMMENTS,
    marks=Marks(post_body="#article-body"),
    patterns=Patterns(blog_host=r"dev\.to"),
)
