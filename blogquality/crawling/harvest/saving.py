"""From a page that looks like a post to the post that is saved: once, and with all its parts."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

from blogquality.crawling.harvest.frontier import BITS, BY_MACHINE, FrontierUrl
from blogquality.crawling.visit.responses import Document
from blogquality.crawling.visit.session import Session
from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.posts import standing_pages
from blogquality.posts.dates import date_in_url
from blogquality.posts.page_kinds import declares_post
from blogquality.posts.post import Post
from blogquality.posts.reading import post_of_page
from blogquality.posts.split_posts import MAX_PARTS, NextPart, goes_on, next_part
from blogquality.posts.twins import WritingMark
from blogquality.storage.harvests import PAGE_ROLE, LeadKind, LeadSource

_MANY_NAMESAKES = 10
_UNSHOWN = BITS[LeadSource.SITEMAP] | BITS[LeadSource.LINK] | BITS[LeadSource.CAPTURES]
REQUESTS_A_STEP = 4
"""Besides redirects: robots.txt, the request and second tries."""


class SavedWriting:
    """What a blog's saved posts are like. `saved` comes from `batch_details.saved_writing`."""

    def __init__(self, home_url: str, saved: Mapping[str, Any]) -> None:
        self._home_url = home_url
        fresh = [WritingMark.parse(text) for text in saved.get("fresh", ())]
        self._fresh, self._namesakes = {k.key for k in fresh}, Counter(k.namesakes for k in fresh)
        self._listed = {WritingMark.parse(text).key for text in saved.get("listed", ())}
        self._usual: list[str] = saved.get("traits", [])
        self._is_cross_checked: bool = saved.get("is_cross_checked", False)

    def is_standing_page(
        self, task: FrontierUrl, page: Page, post: Post, traits: list[str]
    ) -> bool:
        """Whether no listing shows it as a post, and it is unlike those that they do show."""
        is_unshown = not task.sources & ~_UNSHOWN
        if task.kind == LeadKind.NAMED or (task.kind == LeadKind.LISTED and not is_unshown):
            return False
        if declares_post(page) or date_in_url(page.url):
            return False
        is_apart = task.kind == LeadKind.UNUSUAL and is_unshown and self._is_cross_checked
        if is_apart and standing_pages.lies_beside_home(page.url, self._home_url) and not post.tags:
            return True
        return standing_pages.is_unlike_posts(page.url, traits, self._usual)

    def is_twin(self, task: FrontierUrl, mark: WritingMark) -> bool:
        """Whether the post is saved under another URL, and has not moved from there to this one.

        A page with a counter or a clock differs each time, but keeps its title, date and name.
        """
        is_known = mark.key in self._fresh
        is_known |= mark.key in self._listed and not task.sources & BY_MACHINE
        is_known |= bool(mark.heading) and self._namesakes[mark.namesakes] >= _MANY_NAMESAKES
        return is_known and not task.is_fetched

    def add(self, mark: WritingMark) -> None:
        self._fresh.add(mark.key)
        self._namesakes[mark.namesakes] += 1


async def fetch_parts(session: Session, parts: list[Post], link: NextPart | None) -> None:
    """Add to a post's first part those that follow it. Raises a Refusal if one cannot be had."""
    link = link if link and link.may_be_second else None
    while link and len(parts) < MAX_PARTS:
        await session.requester.allow(REQUESTS_A_STEP + session.config.redirects)
        document = await session.get(link.url, PAGE_ROLE)
        if not document.is_html:
            return
        part, link = await session.compute(partial(_read, session, document), document.size)
        is_again = urls.identity(part.url) in (urls.identity(each.url) for each in parts)
        if is_again or not goes_on(parts[0], part):
            return
        session.forget(document)
        link = link if part.markdown != parts[-1].markdown else None
        parts.append(part)


def _read(session: Session, document: Document) -> tuple[Post, NextPart | None]:
    page = session.parse_page(document)
    return post_of_page(page), next_part(page)
