"""What the pages of a whole site, with a blog somewhere in it, say of their place there."""

from typing import NamedTuple, Protocol

from blogquality.extract.html.page import Page


class SitePage(NamedTuple):
    """An entry in a site's list of its standing pages."""

    url: str
    title: str
    is_empty: bool


class SiteStructure(Protocol):
    """Leads a visit from any page of a site to the posts page, which lists all its posts."""

    def is_signed(self, page: Page) -> bool:
        """Whether the page itself proves the engine. A trace may come with a borrowed image."""

    def states_kind(self, page: Page) -> bool:
        """Whether the page says what kind of page it is."""

    def is_front_page(self, page: Page) -> bool: ...

    def is_posts_page(self, page: Page) -> bool:
        """Whether it says that it is the first page of all posts."""

    def is_static_page(self, page: Page) -> bool: ...

    def posts_page_hints(self, page: Page) -> list[str]:
        """Where a post or an archive says that the posts page is, in whatever language."""

    def page_list_url(self, page: Page) -> str | None:
        """Where the site lists its standing pages."""

    def read_page_list(self, url: str, body: bytes) -> list[SitePage]:
        """Empty if the reply is not as expected."""
