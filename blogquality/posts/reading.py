"""Read a post from its page, or from its entry in a feed."""

import re
from dataclasses import replace
from datetime import datetime

from selectolax.lexbor import LexborHTMLParser

from blogquality.errors import Refusal, UserError
from blogquality.extract import urls
from blogquality.extract.article.document import MarkdownDocument
from blogquality.extract.article.published import Published
from blogquality.extract.article.reader import Article, entry_body
from blogquality.extract.article.untitled import is_made_up
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.html.marks import NO_MARKS, Marks
from blogquality.extract.html.page import Page
from blogquality.extract.rights.reservations import directives_on, reservations_in
from blogquality.extract.rights.statements import statement_on
from blogquality.extract.text.language import detect_language
from blogquality.platforms.recognition import PATTERNS, marks_for, with_shipped
from blogquality.posts.dates import date_in_url, is_usable
from blogquality.posts.feed_completeness import FeedTexts
from blogquality.posts.post import Completeness, Post
from blogquality.posts.thread.reading import CommentThread

_LANGUAGE_CHARS = 600
_PROTECTED_LABEL = re.compile(rf"^(?:{PATTERNS.protected_label})\s?[:：]\s*")
_PROTECTED_EXCERPT = re.compile(rf"\s*(?:<p>)?(?:{PATTERNS.protected_excerpt})")


def extract_post(html: str | bytes, url: str) -> Post:
    """The post on a page. `url` is the page's URL, against which links are resolved."""
    if not (resolved := urls.resolve(url, "")):
        raise UserError(f"{url!r} is no http or https URL")
    try:
        body = html.encode(errors="replace") if isinstance(html, str) else html
        page = Page(resolved, body)
        licence, directives = statement_on(page).licence or None, directives_on(page)
        return replace(
            post_of_page(page), licence=licence, reservations=reservations_in(directives)
        )
    except Refusal as refusal:
        raise UserError(f"cannot read {url}: {refusal.detail}") from None


def post_of_page(page: Page, *, with_comments: bool = True) -> Post:
    """What a post's page says, less its licence and reservations, which `wishes.py` joins.

    A caller that has no use for the comments can save their cost.
    """
    article = Article(page, marks_for(page))
    body, authors = (article.preview or article).body, article.authors
    language = detect_language(body.prose, page.declared_language, _LANGUAGE_CHARS)
    at, shown_on = _date_of(article, page.url, language or page.declared_language)
    title = article.title(at)
    return Post(
        url=page.url,
        title=without_protected(title) if article.is_protected else title,
        published_at=at,
        shown_on=shown_on,
        author=next(iter(authors), None),
        authors=authors,
        tags=article.tags,
        text=body.text,
        markdown=body.markdown,
        text_source="page" if body.markdown else None,
        language=language,
        is_protected=article.is_protected,
        completeness=_completeness_of(article),
        comments=CommentThread(page).comments if with_comments else None,
    )


def _completeness_of(article: Article) -> Completeness | None:
    """None if the page has no text, and gives no reason for that."""
    if article.is_protected:
        return "protected"
    if article.preview:
        return "teaser"
    return None if article.body.is_empty else "whole"


def date_of_page(page: Page, language: str | None) -> datetime | None:
    """When the post on a page was published, without the cost of reading its text."""
    return _date_of(Article(page, marks_for(page)), page.url, language).at


def _date_of(article: Article, url: str, language: str | None) -> Published:
    if (named := date_in_url(url)) and named.month:
        return article.published(language, named.midnight, (named.year, named.month))
    return article.published(language, None, None)


def post_of_entry(
    entry: Entry,
    tree: LexborHTMLParser | None,
    url: str,
    captured_at: datetime,
    texts: FeedTexts,
    extra_marks: Marks = NO_MARKS,
) -> Post:
    """What a feed says of the post at `url`. `tree` is the entry's, `texts` its feed's."""
    marks = with_shipped(extra_marks)
    found = None if _PROTECTED_EXCERPT.match(entry.html) else entry_body(tree, url, marks)
    body, is_protected = found or MarkdownDocument(), found is None
    extent = "summary" if body.is_empty else texts.completeness(entry, tree, url, body.text)
    title, authors = title_of_entry(entry, url), entry.authors
    return Post(
        url=url,
        title=without_protected(title) if is_protected else title,
        published_at=entry.date if is_usable(entry.date, captured_at) else None,
        author=next(iter(authors), None),
        authors=authors,
        tags=list(entry.categories),
        text=body.text,
        markdown=body.markdown,
        text_source="feed" if body.markdown else None,
        language=detect_language(f"{entry.title}\n{body.prose}", None, _LANGUAGE_CHARS),
        is_protected=is_protected,
        completeness="protected" if is_protected else extent,
    )


def title_of_entry(entry: Entry, url: str) -> str | None:
    """None for an untitled post, to which a feed may give its date or its first words."""
    is_own = entry.title and not is_made_up(entry.title, url, entry.date, lambda: entry.text)
    return entry.title if is_own else None


def without_protected(title: str | None) -> str | None:
    """A title less the label, such as "Protected: ", that an engine puts before it."""
    return _PROTECTED_LABEL.sub("", title or "") or None
