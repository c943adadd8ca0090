"""Find the images, style sheets and other files that a harvest saves with `--assets`."""

from collections.abc import Iterable

from blogquality.crawling.visit.responses import Document
from blogquality.crawling.visit.session import Session
from blogquality.extract import urls
from blogquality.extract.article.attachments import files_of_post, images_in_frame, may_be_frame
from blogquality.extract.article.reader import entry_body
from blogquality.extract.charset import decode
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.assets import page_assets, sheet_assets
from blogquality.extract.html.page import Page
from blogquality.platforms.recognition import with_shipped
from blogquality.posts.entries import entry_url
from blogquality.posts.post import Post
from blogquality.storage.harvests import HarvestLead, LeadKind

_UTF_8 = "text/html; charset=utf-8"


class AssetFinder:
    """Makes one batch's leads to assets. It leaves out advertisements and trackers."""

    def __init__(self, session: Session, *, is_wanted: bool) -> None:
        self._session, self._is_wanted = session, is_wanted

    def in_page(self, page: Page, post: Post | None = None) -> list[HarvestLead]:
        if not self._is_wanted:
            return []
        files = files_of_post(post.markdown, page.url, page) if post else []
        return self._leads([*page_assets(page), *files])

    def in_text(self, html: str, post: Post) -> list[HarvestLead]:
        """For a post that was taken from an API or a feed, without its page."""
        return self.in_page(Page(post.url, html.encode(errors="replace"), _UTF_8), post)

    def in_feed(self, feed: Feed, home_url: str, max_posts: int | None) -> list[HarvestLead]:
        """A post has its entry's text if its page is gone, or has much less."""
        found, marks = [], with_shipped(self._session.config.platforms.extra_marks)
        for entry in feed.entries[: max_posts or None]:
            url = entry_url(entry, feed, home_url) or home_url
            if body := entry_body(entry.tree(), url, marks):
                found += files_of_post(body.markdown, url)
        return self._leads(found)

    def in_asset(self, document: Document) -> list[HarvestLead]:
        """A style sheet and a frame lead to further files."""
        if "css" in document.content_type or urls.path_of(document.url).endswith(".css"):
            css = decode(document.body(), document.content_type).text
            return self._leads(sheet_assets(document.url, css))
        if document.is_html and may_be_frame(document.url):
            return self._leads(images_in_frame(self._session.parse_page(document)))
        return []

    def _leads(self, found: Iterable[str]) -> list[HarvestLead]:
        is_unwanted = self._session.config.hosts.is_ad_or_tracker
        return [HarvestLead(url, LeadKind.ASSET) for url in found if not is_unwanted(url)]
