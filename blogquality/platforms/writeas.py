"""Write.as, and WriteFreely, the engine that it runs. A host may have a blog in each folder."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

WRITEAS = Platform(
    name="write.as",
    feed="feed/",
    has_blog_in_each_folder=True,
    marks=Marks(teaser=".e-content > p.split"),
    patterns=Patterns(blog_host=r"writeas\.com|write\.as"),
)
WRITEFREELY = Platform(name="writefreely", feed="feed/", has_blog_in_each_folder=True)
