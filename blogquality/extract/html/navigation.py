"""Recognise a home page's links to standard pages, such as the about page and the archive.

A URL such as `/?page_id=2` says nothing, so a link's text counts too.
"""

import re
from dataclasses import dataclass

from blogquality.extract import urls
from blogquality.extract.html.page import Page

_MAX_LABEL_CHARS = 40


@dataclass(frozen=True)
class StandardPage:
    """A page that most blogs have, as the URL or the whole text of a link names it."""

    url: str
    label: str | None = None

    def link_from(self, page: Page) -> str | None:
        """The URL of the first link to it on a page."""
        pattern = re.compile(self.url, re.I)
        label = re.compile(rf"\W*(?:{self.label})\W*", re.I) if self.label else None
        for link in page.links:
            if not link.is_internal:
                continue
            if pattern.search(link.url) or pattern.search(urls.path_of(link.url)):
                return link.url
            is_named = label and len(link.label) < _MAX_LABEL_CHARS and label.fullmatch(link.label)
            if is_named and urls.identity(link.url) != urls.identity(page.url):
                return link.url
        return None


ABOUT = StandardPage(
    r"(?:/|[?&]page\w*=)(?:about|ueber|uber|impressum|obo-mne|acerca|a-propos)[\w.-]{0,20}/?$",
    r"about(?: (?:me|us|(?:the|this) (?:authors?|blog|site)))?|who (?:i am|am i|we are)|imprint"
    r"|über(?: (?:mich|uns|(?:das|den|dieses|diesen) blog))?|impressum|over(?: mij| ons)|om m[ie]g"
    r"|om oss?|tietoa|minusta|[àa] propos(?: de moi)?|qui suis-je|mentions légales"
    r"|acerca de(?: mí)?|sobre(?: (?:m[ií]|mim|nós|nosotros))?|quiénes somos|quem sou|quant a"
    r"|chi s(?:ono|iamo)|despre(?: mine| noi)?|o (?:mnie|mně|n[aá]s|blogu)|rólam|rólunk"
    r"|hakkı[mn]da|hakkımızda|tentang(?: saya| kami)?|giới thiệu"
    r"|обо мне|о (?:себе|нас|блоге|сайте)|об авторе|про (?:мене|нас)|за (?:мен|нас)|σχετικά|אודות"
    r"|درباره\W?ی?(?: من| ما)?|من نحن|نبذة عني|परिचय|เกี่ยวกับ(?:เรา)?|소개"
    r"|[关關][于於](?:我[们們]?|本站|作者)?|プロフィール|自己紹介|このブログについて",
)
ARCHIVE = StandardPage(
    r"/(?:archives?|archiv)(?:\.html|/)?$|/(?:19|20)\d\d/\d\d/?$"
    r"|[?&]year=(?:19|20)\d\d(?:&|$)",
    r"(?:blog ?)?(?:archives?|archiv)|archivos?|archivio?|archief|archiwum|archívum|arkiv|arkisto"
    r"|arquivos?|arxius?|arhiv[aă]|arşiv|arsip|lưu trữ|архивы?|архіви?|αρχείο|ארכיון"
    r"|آرشیو|بایگانی|الأرشيف|पुरालेख|คลังเก็บ|아카이브|(?:文章)?(?:归档|歸檔|存档)|彙整|アーカイブ",
)
