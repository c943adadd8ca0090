"""A post: what its page, its feed entry and its engine's API say of it, joined."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from types import MappingProxyType
from typing import Any

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.article.reader import Article
from blogquality.extract.blog.posts import is_usable, may_be_post
from blogquality.extract.dates import parse_local_date
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.html.page import Page
from blogquality.extract.text.language import detect_language

_NO_POST = re.compile(r"/(?:about(?:-me)?|search|archives?|contact|404)(?:\.html?|/)?$", re.I)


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
        return self.published_at.date() if self.published_at else None


def extract_post(html: str | bytes, url: str) -> Post:
    """The post on a page. `url` is the page's address, against which links are resolved."""
    if not (address := urls.resolve(url, "")):
        raise UserError(f"{url!r} is no http or https address")
    return post_of_page(Page(address, html.encode() if isinstance(html, str) else html))


def post_of_page(page: Page) -> Post:
    """What a post's page says."""
    article = Article(page)
    text = article.body.text
    language = detect_language(article.body.prose, page.declared_language)
    return Post(
        url=page.url,
        title=article.title,
        published_at=article.published_at(language or page.declared_language),
        author=article.author,
        tags=article.tags,
        text=text,
        markdown=article.body.markdown,
        text_source="page" if article.body.markdown else None,
        language=language,
        is_protected=article.is_protected,
    )


def post_of_entry(entry: Entry, url: str, captured_at: datetime) -> Post:
    """What a feed says of the post at `url`."""
    return Post(
        url=url,
        title=entry.title or None,
        published_at=entry.date if is_usable(entry.date, captured_at) else None,
        author=entry.author or None,
        tags=list(entry.categories),
        text=entry.text,
        markdown=_paragraphs(entry.text),
        text_source="feed" if entry.text else None,
        language=detect_language(entry.text),
    )


def _paragraphs(text: str) -> str:
    return re.sub(r"[\\`*_<\[\]#&]", r"\\\g<0>", text).replace("\n", "\n\n")


def joined(
    page: Post | None, entry: Post | None, listed: Mapping[str, Any] = MappingProxyType({})
) -> Post:
    """The best of each field. `listed` is what an engine's API said, and is the most trusted."""
    page = page or Post(entry.url if entry else "")
    entry = entry or Post(page.url)
    body = page if page.text or page.is_protected else entry
    return Post(
        url=page.url,
        title=listed.get("title") or entry.title or page.title,
        published_at=parse_local_date(listed.get("published_at") or "")
        or entry.published_at
        or page.published_at,
        author=listed.get("author") or entry.author or page.author,
        tags=list(listed.get("tags") or entry.tags or page.tags),
        text=body.text,
        markdown=body.markdown,
        text_source=body.text_source,
        language=body.language,
        is_protected=body.is_protected,
    )


def is_post_entry(entry: Entry, url: str, home_url: str) -> bool:
    """False for the About, search and archive pages that some feeds list among the posts."""
    return may_be_post(url, home_url) and not _NO_POST.search(url)
