"""The part of a batch that fetches comments, and notes where a page says that there are more."""

from dataclasses import replace
from functools import partial

from blogquality.crawling.visit.feeds import comments_url
from blogquality.crawling.visit.listing_walk import ListingWalk
from blogquality.crawling.visit.responses import Document
from blogquality.crawling.visit.session import Moved, Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply
from blogquality.platforms.base import Platform
from blogquality.platforms.recognition import SHIPPED, marks_for
from blogquality.posts import page_kinds
from blogquality.posts.identity import post_key
from blogquality.posts.listings.comments import comment_of, comments_api_at, read_comments
from blogquality.posts.post import ListedPost
from blogquality.posts.thread.announcements import comment_service
from blogquality.posts.thread.reading import CommentThread
from blogquality.storage.comment_steps import (
    COMMENTS_PAGE_ROLE,
    COMMENTS_ROLE,
    CommentSource,
    CommentStep,
)
from blogquality.storage.harvests import PAGE_ROLE


class CommentFetcher:
    """Makes one batch's `CommentStep`s."""

    def __init__(
        self, session: Session, walk: ListingWalk, home_url: str, platform: Platform
    ) -> None:
        self._session, self._walk, self._home_url = session, walk, home_url
        self._platform, self._platforms = platform, session.config.platforms

    def on_home(self, page: Page) -> CommentStep:
        found = [(CommentSource.RECENT, comments_url(page))]
        for api in self._platform_of(page).comments:
            found.append((CommentSource.ALL, api.blog_url and api.blog_url(page)))
            found.append((CommentSource.NEWS, api.news_url and api.news_url(page)))
        leads = [(source, url) for source, href in found if (url := href and page.resolve(href))]
        return CommentStep(page.url, CommentSource.HOME, leads=leads)

    def on_post(
        self, page: Page | None, post: ListedPost, thread: CommentThread | None = None
    ) -> CommentStep:
        """Without a page, the post was taken from a listing. `thread` is the page's, if at hand."""
        step = CommentStep(post.url, CommentSource.POST, post.url, is_page=page is not None)
        if page and page.has(marks_for(page).password_form):
            return replace(step, is_elsewhere=True)
        is_unknown = page is None or not self._note_thread(step, page, thread)
        has_service = bool(page and is_unknown and comment_service([page]))
        shown = len(step.ids.get(post.url, ()))
        if step.total is None and not is_unknown and not step.leads:
            step.total = shown
        is_short = is_unknown or (step.total or 0) > shown
        for api in self._platform_of(page).comments:
            is_of_use = not api.is_partial or (is_short and not step.leads and not has_service)
            href = is_of_use and api.post_url and api.post_url(page, post)
            if href and (url := urls.resolve(post.url, href)) and api.has_url(url):
                step.leads.append((CommentSource.API, url))
                break
        step.is_elsewhere = has_service and not step.leads
        return step

    def _platform_of(self, page: Page | None) -> Platform:
        """A blog without a row has none on record."""
        return (
            self._platform if self._platform.name or not page else self._platforms.recognise(page)
        )

    def _note_thread(
        self, step: CommentStep, page: Page, thread: CommentThread | None = None
    ) -> bool:
        """Whether the page has its comments, or some of them, or shows that there are none."""
        thread, site = thread or CommentThread(page), urls.site_of(page.url)
        step.total = thread.announced
        step.leads += (
            (CommentSource.PAGE, url) for url in thread.further_urls if urls.site_of(url) == site
        )
        if thread.comments:
            step.ids[step.post] = [comment.id for comment in thread.comments]
        return thread.comments is not None

    async def fetch(self, step: CommentStep) -> CommentStep:
        """The step, filled in. Raises a Refusal for what cannot be had or read."""
        requester = self._session.requester
        # A page's validators seldom change with its comments, and nor do those of some feeds.
        requester.revisits.trusts_validators = False
        if step.source is CommentSource.POST:
            return await self._walk.document(step.url, PAGE_ROLE, partial(self._in_post, step))
        if step.source is not CommentSource.PAGE:
            return await self._walk.document(step.url, COMMENTS_ROLE, partial(self._in_list, step))
        return await self._further_page(step)

    async def _further_page(self, step: CommentStep) -> CommentStep:
        fetches, read = self._session.fetches, partial(self._in_further_page, step)
        before = len(fetches)
        try:
            return await self._walk.document(step.url, COMMENTS_PAGE_ROLE, read, stays=True)
        except Moved as moved:  # the page that the post itself shows may lead to the post
            if post_key(moved.url) != post_key(step.post):
                raise Refusal(Cause.NOT_FOUND, f"it leads to {moved.url}") from None
            step.leads = [(CommentSource.PAGE, moved.url)]
            return step
        finally:
            # A detour may end at a post, whose last capture the index must read as a post's.
            for n, (role, fetch) in enumerate(fetches[before:], before):
                is_detour = urls.identity(fetch.url) != urls.identity(step.url)
                if role == COMMENTS_PAGE_ROLE and is_detour:
                    fetches[n] = PAGE_ROLE, fetch

    def _in_post(self, step: CommentStep, document: Document) -> CommentStep:
        page = self._page_in(document)
        if post_key(page.url) != post_key(step.post):
            raise Refusal(Cause.NOT_FOUND, f"it leads to {page.url}")
        return self.on_post(page, ListedPost(step.post))

    def _in_further_page(self, step: CommentStep, document: Document) -> CommentStep:
        if urls.identity(document.url) == urls.identity(step.post):
            return step
        if urls.identity(document.url) != urls.identity(step.url):
            raise Refusal(Cause.NOT_FOUND, f"it leads to {document.url}")
        self._note_thread(step, self._page_in(document))
        if not step.ids:
            raise Refusal(Cause.NOT_FOUND, "it shows no comments")
        return step

    def _page_in(self, document: Document) -> Page:
        page = self._session.parse_page(document) if document.is_html else None
        if page is None or page_kinds.says_not_found(page):
            raise Refusal(Cause.NOT_FOUND, "it is not the post's page")
        return page

    def _in_list(self, step: CommentStep, document: Document) -> CommentStep:
        api = comments_api_at(step.url, self._platforms)
        reply = ApiReply(step.url, document.body(), document.response.header)
        page = read_comments(reply, api, self._home_url)
        # The index finds a reply's reader and post by its URL, and runs no code of a user's.
        is_for_index = document.url == step.url and api is comments_api_at(step.url, SHIPPED)
        if step.post and not is_for_index:
            step.comments[step.post] = []
        for listed in page.comments:
            if post := step.post or listed.post_url:
                step.ids.setdefault(post, []).append(listed.id)
                if listed.html is not None and not is_for_index:
                    step.comments.setdefault(post, []).append(comment_of(listed, post).to_json())
        step.total, step.leads = page.total, [(step.source, url) for url in page.next_urls]
        return step
