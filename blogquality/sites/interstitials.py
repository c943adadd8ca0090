"""Recognise pages that stand in for the real one: challenges, walls, notices and meta refreshes."""

import re
from enum import StrEnum

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.recognition import PATTERNS

_CHALLENGE_TITLE = re.compile(
    rb"<(?:title|h1)[^<>]*>\s*(?:just a moment|one moment, please|attention required|ddos-guard"
    rb"|checking your browser|making sure you(?:'|&#39;)re not a bot|are you a (?:human|robot)"
    rb"|(?:human|bot) verification|verify(?:ing)? (?:that )?you are (?:a )?human"
    rb"|vercel security checkpoint|robot challenge screen|pardon our interruption)",
    re.I,
)
_CHALLENGE_SCRIPT = re.compile(
    rb"_cf_chl_opt|cf-browser-verification|/\.well-known/sgcaptcha|captcha-delivery\.com"
    rb"|id=\"anubis_challenge\"|sucuri_cloudproxy_js|Incapsula incident"
)
_CHALLENGE_WORDS = re.compile(rb"checking your browser|captcha|you are (?:a )?human", re.I)
_OWN_CONTENT = re.compile(rb"application/(?:rss|atom|feed)\+|<rss|<feed|<article|jsonfeed\.org")
_MAX_CHALLENGE_BYTES = 100_000
_MAX_WALL_BYTES = 1_000_000
_MAX_NOTICE_WORDS, _MAX_NOTICE_LINKS = 150, 5
_MAX_WALL_WORDS, _MAX_WALL_LINKS = 1_000, 15
_REFRESH = re.compile(r"\s*([0-9]{1,3})[0-9.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_REFRESH_TAG = re.compile(rb"-(?i:equiv(?<=http-equiv)\s*=\s*['\"]?refresh)")
"""It starts at the hyphen, since `re` can skip ahead only to a character that has no case."""
_MAX_REFRESH_SECONDS = 10


class Interstitial(StrEnum):
    """A kind of page that is served in place of the one asked for, in the words of a rejection."""

    CONSENT = "a consent wall"
    WARNING = "a content warning"
    SIGN_IN = "a sign-in page"
    MAINTENANCE = "a maintenance or error page"


_HEADINGS = {
    Interstitial.CONSENT: (
        r"before you continue|we (?:value|care about|respect) your privacy|your privacy choices"
        r"|(?:cookies?|privacy|gdpr) (?:consent|wall|gate|choices|settings|preferences)|^consent$"
        r"|cookiewall|cookiemuur|bevor sie (?:fortfahren|zu \w+ weitergehen)|avant de continuer"
        r"|(?:cookie|datenschutz|privatsphäre)-?(?:einstellungen|einwilligung|zustimmung)"
        r"|antes de continuar|prima di continuare|прежде чем (?:продолжить|перейти)|在您继续"
    ),
    Interstitial.WARNING: (
        r"content (?:warning|notice)|(?:adult|sensitive|mature|explicit) (?:content|media)"
        r"|age (?:verification|gate|check|restrict)|are you (?:over |at least )?(?:18|21)"
        r"|inhaltswarnung|altersprüfung|warnung (?:vor|zu) \w+ inhalten"
        r"|avertissement relatif au contenu|предупреждение о (?:содержании|контенте)|内容警告"
        r"|(?:aviso|advertencia) de conten|هشدار محتوا"
    ),
    Interstitial.SIGN_IN: (
        r"^(?:please )?(?:sign|log)[ -]?in\b|^private (?:site|blog)"
        r"|^password (?:required|protected)"
        r"|^(?:anmelden|anmeldung|connexion|iniciar sesión|вход|войти|ورود|登录)$"
    ),
    Interstitial.MAINTENANCE: (
        r"(?:under(?:going)?|for|scheduled|site|in) maintenance|maintenance mode|^maintenance$"
        r"|(?:temporarily|service|briefly) unavailable|be (?:right )?back (?:soon|shortly)"
        r"|^back soon|be right back|^database error|error establishing a database"
        r"|internal server error"
        r"|bad gateway|gateway time-?out|bandwidth limit exceeded|account (?:has been )?suspended"
        r"|wartungs(?:modus|arbeiten)|en maintenance|en mantenimiento|технические работы|维护中"
    ),
}
_ANY_HEADING = re.compile("|".join(_HEADINGS.values()))
_TITLE = re.compile(rb"<title[^<>]*>([^<]{1,300})", re.I)
_TITLE_PARTS = re.compile(r"\s+[-|:·‹›–—]\s+|:\s+")
_ACCEPT = re.compile(
    r"accept|agree|i understand|continue|^(?:yes|ok|enter)\b|i am (?:over|at least|18)|akzeptier"
    r"|zustimm|einverstanden|fortfahren|akkoord|acept|accett|принять|соглас|продолжить|同意|接受|继续"
    r"|پذیر"
)
_PHP_ERROR = re.compile(r"^(?:Fatal|Parse) error ?: .{1,2000} on line \d+$", re.M | re.S)
_CONSENT_WORDS = re.compile(r"cookies|consent|einwilligung|файлы cookie")
_WARNING_MARKUP = re.compile(PATTERNS.warning_markup.encode())
_URLS = {
    Interstitial.CONSENT: (
        r"^https?://(?:consent|guce|myprivacy)\."
        r"|/(?:consent|cookie-?(?:wall|consent)|privacy-?(?:gate|wall))/?\?"
    ),
    Interstitial.WARNING: (
        rf"/(?:{PATTERNS.warning_name}|content-warning|age-?(?:gate|check|verification))"
        r"(?:\.\w+|/)?\?"
    ),
    Interstitial.SIGN_IN: (
        rf"/(?:{PATTERNS.sign_in_name}|(?:service)?log-?in|sign[-_]?in)(?:\.\w+|/)?(?:\?|$)"
    ),
    Interstitial.MAINTENANCE: (
        r"^https?://[^/]+/(?:cgi-sys/)?(?:maintenance|offline|50[0234]|suspendedpage)"
        r"(?:\.\w+|/)?(?:\?|$)"
    ),
}


def is_challenge(status: int, body: bytes) -> bool:
    """Whether a response is a bot challenge. A post about those has an article or a feed."""
    if len(body) > _MAX_CHALLENGE_BYTES or _OWN_CONTENT.search(body):
        return False
    if status in (403, 429, 503) and _CHALLENGE_WORDS.search(body):
        return True
    return bool(_CHALLENGE_TITLE.search(body) or _CHALLENGE_SCRIPT.search(body))


def may_be_interstitial(body: bytes) -> bool:
    """A cheap test, which spares most pages the parsing that a wall or a meta refresh needs."""
    if _WARNING_MARKUP.search(body) or _REFRESH_TAG.search(body, 0, _MAX_CHALLENGE_BYTES):
        return True
    if len(body) > _MAX_WALL_BYTES:
        return False
    if not _OWN_CONTENT.search(body):
        return True
    title = _TITLE.search(body)
    return bool(title and _ANY_HEADING.search(title[1].decode(errors="replace").lower().strip()))


def interstitial_at(url: str) -> Interstitial | None:
    """What lies at the target of a temporary redirect, by its URL."""
    return next((kind for kind, known in _URLS.items() if re.search(known, url, re.I)), None)


def interstitial_of(page: Page) -> Interstitial | None:
    """What the page is, if it has nothing of its own. A post on such a subject has more to it."""
    if _WARNING_MARKUP.search(page.html.encode()):
        return Interstitial.WARNING
    size, links = len(page.words), len(page.links)
    if size > _MAX_WALL_WORDS or links > _MAX_WALL_LINKS or page.has("article"):
        return None
    named = _named_by_headings(page)
    is_bare = not page.has('link[rel~="alternate" i][type*="xml"], link[type*="feed+json"]')
    is_notice = size <= _MAX_NOTICE_WORDS and links <= _MAX_NOTICE_LINKS
    if _asks_for_acceptance(page) and (is_bare or is_notice):
        if walls := [
            kind for kind in named if kind in (Interstitial.CONSENT, Interstitial.WARNING)
        ]:
            return walls[0]
        if is_bare and is_notice and _speaks_only_of_consent(page):
            return Interstitial.CONSENT
    if is_bare and size <= _MAX_NOTICE_WORDS and page.has('input[type="password" i]'):
        return Interstitial.SIGN_IN
    if is_notice and _PHP_ERROR.search(page.text):
        return Interstitial.MAINTENANCE
    if is_notice and is_bare and named:
        return named[0]
    is_offline = is_notice and not links and Interstitial.MAINTENANCE in named
    return Interstitial.MAINTENANCE if is_offline else None


def _named_by_headings(page: Page) -> list[Interstitial]:
    headings = [*_TITLE_PARTS.split(page.title or ""), *(k.text() for k in page.css("h1")[:1])]
    texts = [heading.strip().lower()[:200] for heading in headings]
    return [kind for kind, words in _HEADINGS.items() if any(re.search(words, k) for k in texts)]


def _asks_for_acceptance(page: Page) -> bool:
    controls = page.css('button, a, input[type="submit" i], input[type="button" i]')[:100]
    labels = ((node.attributes.get("value") or "") + " " + node.text() for node in controls)
    return any(_ACCEPT.search(label.strip().lower()[:80]) for label in labels)


def _speaks_only_of_consent(page: Page) -> bool:
    """Unlike a short page with a cookie banner."""
    about = sum(len(k.text) for k in page.blocks if _CONSENT_WORDS.search(k.text.lower()))
    return 2 * about > len(page.text)


def refresh_target(page: Page) -> str | None:
    """Where a `<meta http-equiv=refresh>` promptly sends the reader, if to another page."""
    content = page.attribute('meta[http-equiv="refresh" i]:not(noscript meta)', "content")
    match = _REFRESH.match(content or "")
    url = page.resolve(match[2]) if match and int(match[1]) <= _MAX_REFRESH_SECONDS else None
    return url if url and url != urls.resolve(page.url, "") else None
