"""Recognise by its name a page on which a blog lists or mentions other sites."""

import re
from enum import IntEnum

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.sites.topics import TOPIC_WORDS


class LinkPage(IntEnum):
    """A kind of page that may hold a blogroll, the likeliest first."""

    BLOGROLL = 0
    MEMBERS = 1
    ABOUT = 2


# Names are matched in lower case, with a space for any punctuation. Paths often drop accents.
_NAMES = {
    LinkPage.BLOGROLL: (
        r"(?:my |our )?(?:blog ?roll|links?|link ?list|friends?|friend(?:s|ly)? ?links?|blog ?list"
        r"|(?:other|favou?rite|recommended|friends) (?:blogs|sites)|neighbou?rs)|flinks?"
        r"|(?:blogs|sites|people) (?:i|we) (?:read|follow|like|love)"
        r"|linkliste|(?:meine )?blog ?liste|freunde|lesenswert|lieblingsblogs|blogrolle"
        r"|enlaces|mi lista de blogs|(?:blogs|sitios|siti|blog) (?:amigos|amici)|amigos|amici"
        r"|blogs que (?:sigo|leo|leio)|minha lista de blogs|liga[çc][õo]es|collegamenti"
        r"|liens|(?:blogs |sites )?amis|blogoliste|ma liste de blogs|vrienden|l[äa]nkar|lenker"
        r"|linkit|linki|polecane (?:blogi|strony)|odkazy|ba[ğg]lant[ıi]lar|tautan|blog teman"
        r"|li[êe]n k[ếe]t|b[ạa]n b[èe]|блогролл?|друзья|друзі|ссылки|посилання|پیوندها|دوستان"
        r"|友情[链鏈連][接結]|友[链鏈]|[链鏈]接|友人[帐帳]|朋友们?|小伙伴们?|邻居|youlian"
        r"|(?:相互)?リンク集?|링크|이웃"
    ),
    LinkPage.MEMBERS: (
        r"(?:\w+ )?(?:members|web ?rings?)|(?:our |the )?team|people|contributors|following"
        r"|mitglieder|miembros|membros|membres|membri|leden|cz[łl]onkowie|anggota|th[àa]nh vi[êe]n"
        r"|участники|اعضا|(?:团队)?成[员員]|メンバー|멤버"
    ),
    LinkPage.ABOUT: (
        r"about(?: ?(?:me|us|this (?:blog|site)))?|(?:über|ueber|uber)(?: (?:mich|uns))?"
        r"|acerca(?: de)?|sobre(?: (?:m[ií]|mim|nosotros|n[óo]s))?|[àa] propos|chi (?:sono|siamo)"
        r"|over (?:mij|ons)|om (?:mig|meg|oss)|o (?:mnie|nas|mn[ěe])|hakk[ıi]mda"
        r"|tentang(?: (?:saya|kami))?|gi[ớo]i thi[ệe]u|обо мне|о (?:себе|нас|блоге)"
        r"|درباره(?: (?:من|ما))?|(?:关于|關於)(?:我们?|本站)?|自己紹介|プロフィール|소개"
    ),
}
_PATTERNS = {kind: re.compile(names) for kind, names in _NAMES.items()}
_MAX_NAME_CHARS = 60
_POST_OR_TOPIC = re.compile(rf"/(?:{TOPIC_WORDS})/[^/]|/\d{{4}}/|[?&](?:cat|tag|category)=", re.I)
_TITLE_PARTS = re.compile(r"\s[-–—]\s|[|·•»]|::")


def kind_by_name(text: str) -> LinkPage | None:
    """The kind of page that a link's words, a heading or a part of a path name."""
    if len(text) > _MAX_NAME_CHARS:
        return None
    name = " ".join(re.findall(r"[^\W_]+", text.lower()))
    return next((kind for kind, names in _PATTERNS.items() if names.fullmatch(name)), None)


def kind_by_url(url: str) -> LinkPage | None:
    """A post or a tag that happens to be called "Friends" is of no kind."""
    if _POST_OR_TOPIC.search(url):
        return None
    last = urls.decoded_path(url).rstrip("/").rpartition("/")[2]
    return kind_by_name(re.sub(r"\.(?:html?|php)$", "", last))


def kind_of_page(page: Page) -> LinkPage | None:
    """By its URL, or else by the start of its title."""
    if (kind := kind_by_url(page.url)) is not None or _POST_OR_TOPIC.search(page.url):
        return kind
    return kind_by_name(_TITLE_PARTS.split(page.title or "", maxsplit=1)[0])


def link_pages(home: Page, last: LinkPage = LinkPage.BLOGROLL) -> list[str]:
    """The site's own pages of the kinds up to `last`, the likeliest first."""
    found = []
    for link in home.links:
        if link.is_internal and not _POST_OR_TOPIC.search(link.url):
            for is_by_label, kind in enumerate((kind_by_url(link.url), kind_by_name(link.label))):
                if kind is not None and kind <= last:
                    found.append((kind, is_by_label, link.url))
    found.sort(key=lambda each: each[:2])
    return list(urls.distinct((url for *_, url in found), besides=home.url))
