"""Jekyll, a static site generator, and Octopress, which is built on it."""

from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

JEKYLL = Platform(
    name="jekyll",
    traces=("jekyllrb.com",),
    feed="feed.xml",
    patterns=Patterns(
        sample_post=(
            "Welcome to (?:<[^<>]*>)?Jekyll|find this post in your _posts directory"
            "|Jekyll has a rule that any directory"
        ),
        sample_phrase="your awesome title|write an awesome description",
    ),
)
OCTOPRESS = Platform(
    name="octopress",
    traces=("octopress.org", "/octopress.js"),
    patterns=Patterns(sample_phrase="my octopress blog|a blogging framework for hackers"),
)
