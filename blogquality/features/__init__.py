"""The columns of features.csv: pure functions of a parsed blog, each declared once."""

from blogquality.features.activity import ACTIVITY
from blogquality.features.blogroll import BLOGROLL
from blogquality.features.coherence import COHERENCE
from blogquality.features.colors import COLORS
from blogquality.features.comments import COMMENTS
from blogquality.features.commerce import COMMERCE
from blogquality.features.feed import FEED
from blogquality.features.html import HTML
from blogquality.features.identity import IDENTITY
from blogquality.features.images import IMAGES
from blogquality.features.judgement.columns import judgement_group
from blogquality.features.lifetime import LIFETIME
from blogquality.features.links import LINKS
from blogquality.features.lists import LISTS
from blogquality.features.posts import POSTS
from blogquality.features.production import PRODUCTION
from blogquality.features.ratios import RATIOS
from blogquality.features.reputation import DISCOVERY, OUTSIDE, REPUTATION
from blogquality.features.spam import SPAM
from blogquality.features.tables import TABLES
from blogquality.features.text import TEXT
from blogquality.features.topics import TOPICS
from blogquality.features.url import URL
from blogquality.features.writing.columns import WRITING

_MEASURED = (
    *(IDENTITY, URL, HTML, TABLES, LISTS, COLORS, IMAGES, LINKS, RATIOS, TEXT),
    *(FEED, ACTIVITY, LIFETIME, POSTS, TOPICS, COMMENTS, BLOGROLL, COHERENCE),
    *(COMMERCE, SPAM, PRODUCTION, WRITING),
)
JUDGEMENT = judgement_group(_MEASURED)
GROUPS = (*_MEASURED, JUDGEMENT, REPUTATION, OUTSIDE, DISCOVERY)
COLUMNS = tuple(column for group in GROUPS for column in group.columns)
