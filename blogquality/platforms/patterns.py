"""The URLs and texts that are typical of a platform."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Self


@dataclass(frozen=True)
class Patterns:
    """Regular expressions, which are tried on every blog whatever made it.

    Only shipped platforms have them. They decide which blogs and posts are the same, so they must
    not change with the settings of a run.
    """

    blog_host: str = ""
    """The domains under which each blog has a subdomain."""
    country_host: str = ""
    """The name of such a domain under `.com` that serves the same blogs under each country's."""
    install_folder: str = ""
    """The name of a folder that a site's own blog is often installed in."""
    api_url: str = ""
    """In the URL of an API, which a page may name in the way that it names a feed."""
    feed_url: str = ""
    """In the URL of a feed."""
    feed_name: str = ""
    """The path of the main feed below `/feeds/`."""
    feed_subdomain: str = ""
    """The first part of a host that only serves other sites' feeds."""
    subscription_host: str = ""
    """In a host to which a blog's own "RSS" link may lead."""
    entry_redirector: str = ""
    """The start, after the scheme, of an entry's link that counts a click and leads to the post."""
    machinery_url: str = ""
    """In the path and query of what is no page for readers."""
    standing_name: str = ""
    """The last part of the URL of a page that comes with the engine."""
    page_path: str = ""
    """The whole path of a page that is no post."""
    page_parameter: str = ""
    """The name of a parameter that chooses the page, so that the path says nothing."""
    path_in_query: str = ""
    """What stands for a slash where the query is really a path, as in `/index.php?post/moss`."""
    copy_name: str = ""
    """What follows a post's path in the URL of a copy."""
    copy_parameter: str = ""
    """A parameter, with or without its value, that leads to a copy of the same post."""
    older_posts_query: str = ""
    """In the query of a further page of posts."""
    period_query: str = ""
    """In the query of the list of a period's posts."""
    comment_link: str = ""
    """In the URL of a post's comments."""
    sign_in_name: str = ""
    """The last part of the path of a sign-in page."""
    warning_name: str = ""
    """The end of the path of a content warning."""
    warning_markup: str = ""
    """In the HTML of a page that a content warning covers."""
    stock_script: str = ""
    """In the URL of a script that every page loads, and that so tells nothing about ads."""
    paywall_class: str = ""
    protected_label: str = ""
    """What stands before the title of a post with a password."""
    protected_excerpt: str = ""
    """What a feed has in place of such a post's text."""
    sample_post: str = ""
    """Near the start of a post that comes with the engine or a theme."""
    greeting: str = ""
    """In the first sentence of a short "Hello world", where it shows the sample in any language."""
    sample_phrase: str = ""
    """A title or a line of a new site, in lower case."""
    stock_description: str = ""
    """The start of what a site or its feed says of itself by default."""
    shortcode: str = ""
    """The name in a `[tag]` that is left in a text when its plug-in is gone."""

    @classmethod
    def union(cls, patterns: Iterable[Self]) -> Self:
        columns = zip(*map(astuple, patterns), strict=True)
        return cls(*("|".join(filter(None, parts)) for parts in columns))
