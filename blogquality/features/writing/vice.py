"""Whether a site or a page is full of the words of casinos, pills and the like."""

from blogquality.extract.html.page import Page
from blogquality.features.writing.phrases import vice_in
from blogquality.posts.ownership import SiteView

_SPAM_PHRASES, _SPAM_SHARE = 3, 0.01
_POST_CHARS, _PAGE_CHARS = 5_000, 20_000


def has_vice(text: str) -> bool:
    return bool(vice_in(text))


def is_spam(site: SiteView) -> bool:
    """Whether most of its posts are, or else its home page."""
    texts = [f"{k.post.title} {k.post.text[:_POST_CHARS]}" for k in site.posts] or [site.home_text]
    counts = [len(vice_in(text)) for text in texts]
    is_dense = sum(counts) >= max(_SPAM_PHRASES, _SPAM_SHARE * sum(map(len, texts)) / 6)
    return is_dense and 2 * sum(map(bool, counts)) > len(counts)


def is_spam_page(page: Page) -> bool:
    return is_spam(SiteView(home_text=f"{page.title or ''} {page.text[:_PAGE_CHARS]}"))
