"""LiveJournal."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.calendars import Calendar
from blogquality.platforms.patterns import Patterns

LIVEJOURNAL = Platform(
    name="livejournal",
    feed="data/atom",
    has_whole_descriptions=True,
    archive_urls=Calendar("calendar"),
    marks=Marks(comment_loader=".b-tree-root"),
    patterns=Patterns(blog_host=r"livejournal\.com", warning_name=r"adult_\w+"),
)
