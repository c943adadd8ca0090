"""The one post on a page, with each of its parts read when first needed."""

import re
from datetime import datetime
from functools import cached_property

from blogquality.extract.article.author import find_author
from blogquality.extract.article.conversion import convert
from blogquality.extract.article.document import MarkdownDocument
from blogquality.extract.article.furniture import is_furniture
from blogquality.extract.article.layout import Layout
from blogquality.extract.article.linked_data import LinkedData
from blogquality.extract.article.published import find_date
from blogquality.extract.article.tags import find_tags
from blogquality.extract.article.title import find_title, site_names
from blogquality.extract.html.page import Page

_PASSWORD_PROMPT = (
    "form.post-password-form, input[name=post_password], #hexo-blog-encrypt, "
    ".hugo-encryptor-container, #staticrypt-form, input[name=protectPassword]"
)
_PROTECTED = re.compile(
    r"^(?:Protected|Geschützt|Protégé|Protegido|Protetto|Beveiligd|Beschermd|Skyddad|Beskyttet"
    r"|Zabezpieczon[ey]|Защищено|密码保护|受保护|受保護的內容|保護中|보호된 글)\s?[:：]\s*"
)


class Article:
    """A post's page. It holds elements of the page's tree, so it is made, read and dropped."""

    def __init__(self, page: Page) -> None:
        self._layout, self._data = Layout(page), LinkedData(page)
        self._sites = site_names(page, self._data)
        title, heading = find_title(self._layout, self._data, self._sites)
        if heading is not None:
            self._layout.set_heading(heading)
        self.is_protected = any(map(self._layout.is_own, page.css(_PASSWORD_PROMPT)[:10]))
        self.title = without_protected(title) if self.is_protected else title

    def published_at(self, language: str | None) -> datetime | None:
        """The language says whether the day comes first in a date such as 03/04/2024."""
        return find_date(self._layout, self._data, language)

    @property
    def author(self) -> str | None:
        return find_author(self._layout, self._data, self._sites)

    @property
    def tags(self) -> list[str]:
        return find_tags(self._layout, self._data)

    @cached_property
    def body(self) -> MarkdownDocument:
        layout = self._layout
        if self.is_protected:
            return MarkdownDocument()
        return convert(layout.body, layout.page.base, lambda n, tag: is_furniture(n, tag, layout))


def without_protected(title: str | None) -> str | None:
    """A title less the "Protected: " that WordPress puts before it."""
    return _PROTECTED.sub("", title or "") or None
