"""A post: what its page, its feed entry and its engine's API say of it, joined."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from blogquality.errors import Refusal, UserError
from blogquality.extract import urls
from blogquality.extract.article.reader import Article, entry_body, without_protected
from blogquality.extract.dates import parse_local_date
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.html.page import Page
from blogquality.extract.text.language import detect_language
from blogquality.posts.dates import date_in_url, is_usable, own_day

_LANGUAGE_CHARS = 600


@dataclass
class Post:
    """One post of a blog. What is not known is None or empty."""

    url: str
    title: str | None = None
    published_at: datetime | None = None
    """With the blog's own offset. A date without a time or a zone is midnight in UTC."""
    author: str | None = None
    tags: list[str] = field(default_factory=list)
    """Its tags and categories."""
    text: str = ""
    markdown: str = ""
    text_source: str | None = None
    """`page` or `feed`; None if there is no text."""
    language: str | None = None
    is_protected: bool = False
    """Whether a password prompt stands in for the text."""

    @property
    def published_on(self) -> date | None:
        """The blog's own calendar day."""
        return own_day(self.published_at, self.url) if self.published_at else None


def extract_post(html: str | bytes, url: str) -> Post:
    """The post on a page. `url` is the page's address, against which links are resolved."""
    if not (address := urls.resolve(url, "")):
        raise UserError(f"{url!r} is no http or https address")
    try:
        body = html.encode(errors="replace") if isinstance(html, str) else html
        return post_of_page(Page(address, body))
    except Refusal as refusal:
        raise UserError(f"cannot read {url}: {refusal.detail}") from None


def post_of_page(page: Page) -> Post:
    """What a post's page says."""
    article = Article(page)
    text = article.body.text
    language = detect_language(article.body.prose, page.declared_language, _LANGUAGE_CHARS)
    return Post(
        url=page.url,
        title=article.title,
        published_at=_date_of(article, page.url, language or page.declared_language),
        author=article.author,
        tags=article.tags,
        text=text,
        markdown=article.body.markdown,
        text_source="page" if article.body.markdown else None,
        language=language,
        is_protected=article.is_protected,
    )


def date_of_page(page: Page, language: str | None) -> datetime | None:
    """When the post on a page was published, without the cost of reading its text."""
    return _date_of(Article(page), page.url, language)


def _date_of(article: Article, url: str, language: str | None) -> datetime | None:
    if (named := date_in_url(url)) and named.month:
        return article.published_at(language, named.midnight, (named.year, named.month))
    return article.published_at(language, None, None)


def post_of_entry(
    entry: Entry, tree: LexborHTMLParser | None, url: str, captured_at: datetime
) -> Post:
    """What a feed says of the post at `url`. `tree` is the entry's."""
    body, is_protected = entry_body(entry.html, tree, url)
    return Post(
        url=url,
        title=(without_protected(entry.title) if is_protected else entry.title) or None,
        published_at=entry.date if is_usable(entry.date, captured_at) else None,
        author=entry.author or None,
        tags=list(entry.categories),
        text=body.text,
        markdown=body.markdown,
        text_source="feed" if body.markdown else None,
        language=detect_language(f"{entry.title}\n{body.prose}", None, _LANGUAGE_CHARS),
        is_protected=is_protected,
    )


def joined(page: Post, entry: Post | None, listed: Mapping[str, Any]) -> Post:
    """The best of each field. `listed` is what an engine's API said, and is the most trusted.

    storage/index/posts.py does the same in SQL.
    """
    entry = entry or Post(page.url)
    is_page_whole = page.is_protected or 2 * len(page.text) >= len(entry.text)
    body = page if is_page_whole and (page.markdown or page.is_protected) else entry
    title = listed.get("title") or entry.title or page.title
    return Post(
        url=page.url,
        title=without_protected(title) if page.is_protected else title,
        published_at=parse_local_date(listed.get("published_at") or "")
        or _with_own_offset(entry.published_at, page.published_at),
        author=listed.get("author") or entry.author or page.author,
        tags=list(listed.get("tags") or entry.tags or page.tags),
        text=body.text,
        markdown=body.markdown,
        text_source=body.text_source,
        language=body.language or entry.language,
        is_protected=body.is_protected,
    )


def _with_own_offset(in_feed: datetime | None, on_page: datetime | None) -> datetime | None:
    """Many feeds give UTC, where the page gives the same moment in the blog's own zone."""
    if in_feed is None or on_page is None:
        return in_feed or on_page
    is_same = abs(in_feed - on_page) < timedelta(minutes=1)
    return on_page if is_same and not in_feed.utcoffset() else in_feed
