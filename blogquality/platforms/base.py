"""The description of a platform, which each module of this package fills in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.marks import NO_MARKS, Marks
from blogquality.extract.html.page import Page
from blogquality.platforms.api import PostsApi
from blogquality.platforms.comments_api import CommentsApi
from blogquality.platforms.patterns import Patterns
from blogquality.platforms.site_structure import SiteStructure


@dataclass(frozen=True)
class Platform:
    """A blog engine or host: how it is recognised, and where it keeps things.

    It fetches nothing. All but the name is optional; the general rules serve for what is left out.
    """

    name: str
    """In lower case. It is the value of the column `generator`, and a page or feed whose generator
    tag contains it is this platform's."""
    traces: tuple[str, ...] = ()
    """Texts in a page's HTML, any of which shows the platform where nothing surer names one."""
    feed: str = ""
    """The path of its feed below the blog's folder, which is tried if a page names no feed. In a
    path that starts with a slash, `{folder}` stands for that folder, as in `/feed{folder}`."""
    marks: Marks = NO_MARKS
    """How its pages mark a post's text, a password prompt and their own kind."""

    # Where its posts are listed
    api: PostsApi | None = None
    """Lists its posts for a harvest, and for a visit's count of them."""
    counting_api: PostsApi | None = None
    """A lighter query that serves the count in place of `api`, with the oldest posts first."""
    sitemaps: tuple[str, ...] = ("sitemap.xml",)
    """The usual names of its sitemap, the likeliest first, for when robots.txt names none."""
    sitemap_urls: Callable[[Page], list[str]] | None = None
    """In place of `sitemaps`, if the URLs depend on the home page."""
    topic_sitemap: str = ""
    """A pattern for the URLs of those parts of its sitemap that only list topics or authors."""
    older_feed_url: Callable[[Feed], str | None] | None = None
    """The next page of a feed that names none. It is asked about any blog's feed, so it must
    recognise this platform's."""
    oldest_feed_url: Callable[[Feed], str | None] | None = None
    """The page of the blog's feed that has its first post."""
    next_page_url: Callable[[Page], str | None] | None = None
    """The next page of an HTML listing, if its pager is unusual. It is asked about any blog's
    pages, so it must recognise this platform's pager."""
    archive_urls: Callable[[str, str, Iterable[str]], list[str]] | None = None
    """Given the URLs of the home page, of a page of posts and of that page's links: the pages of
    its archive that a harvest reads next, all of them."""
    is_listed_by_feed_only: bool = False
    """Whether its terms allow no way to find posts but the feed."""
    has_blog_in_each_folder: bool = False
    """Whether what lies outside a blog's folder is another blog's."""
    comments: tuple[CommentsApi, ...] = ()
    """The APIs and feeds that list its comments, the best first."""
    has_attachment_pages: bool = False
    """Whether any URL below a post's is that of an attachment, and so no post."""

    # Its other traits
    patterns: Patterns = field(default_factory=Patterns)
    """Only shipped platforms can have these."""
    structure: SiteStructure | None = None
    """If it makes whole sites, whose front page need not be the blog."""
    has_stale_comment_counts: bool = False
    """Whether its main feed answers 304 though the counts of comments in it have changed."""
    has_whole_descriptions: bool = False
    """Whether its feeds have a post's whole text in `<description>`, however short that is."""
    has_unmarked_previews: bool = False
    """Whether its feeds give the preview of a post for members as if that were the whole post."""

    # Its limits
    shared_delay: float = 0.0
    """If it counts a client's requests to all its blogs together: the least seconds between any
    two. They then also share the delay of the run, as if they were one host."""
    banned_paths: tuple[str, ...] = ()
    """Texts in the path of a request for which it bans the client. No such request is made."""

    # More ways to recognise it
    signature: str = ""
    """Selects an element that only its pages have. It is surer than a trace, which a page may have
    only because it shows a picture from there."""
    has_generator_tag: bool = True
    """If not, a page whose tag contains its name was made by something else."""
    built_with: str = ""
    """The name of an engine that it runs, and that its pages' generator tag may so name."""

    def check(self) -> None:
        """Raises a ValueError that says what a user has filled in wrongly."""
        if not (isinstance(self.name, str) and self.name and self.name == self.name.lower()):
            raise ValueError("its name must be text in lower case")
        for name in ("traces", "sitemaps", "banned_paths"):
            texts = getattr(self, name)
            if isinstance(texts, str) or not all(k and isinstance(k, str) for k in texts):
                raise ValueError(f'its {name} must be a tuple of texts, as in {name}=("one",)')
        if not all(isinstance(api, PostsApi | None) for api in (self.api, self.counting_api)):
            raise ValueError("its API must be given as in PostsApi(first_url, read)")
        is_tuple = isinstance(self.comments, tuple)
        if not (is_tuple and all(isinstance(api, CommentsApi) for api in self.comments)):
            raise ValueError("its comments must be given as in (CommentsApi(url_pattern, read),)")
        if not (isinstance(self.shared_delay, int | float) and self.shared_delay >= 0):
            raise ValueError("its shared_delay must be a number of seconds")
        if not isinstance(self.marks, Marks):
            raise ValueError('its marks must be given as in Marks(post_body=".text")')
        self.marks.check()
        Marks(post_body=self.signature).check()
