"""Ghost, self-hosted or at ghost.io."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.ghost_comments import GHOST_COMMENTS
from blogquality.platforms.patterns import Patterns

GHOST = Platform(
    name="ghost",
    feed="rss/",
    sitemaps=("sitemap-posts.xml", "sitemap.xml"),
    has_unmarked_previews=True,
    comments=GHOST_COMMENTS,
    marks=Marks(
        comment_loader="[data-ghost-comments], [data-ghost-comments-counts-api]",
        post_body=".gh-content",
        teaser=".gh-post-upgrade-cta",
        post_classes="post-template",
        listing_classes="home-template, tag-template, author-template, archive-template, paged",
        other_classes="page-template",
    ),
    patterns=Patterns(
        blog_host=r"ghost\.io",
        standing_name="ghost",
        paywall_class="gh-post-upgrade-cta",
        sample_post="Welcome to (?:<[^<>]*>)?Ghost",
        stock_description="thoughts, stories and ideas",
    ),
)
