"""Tell a blog's posts from its other pages by their URLs alone."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from urllib.parse import unquote

from blogquality.extract import urls
from blogquality.platforms.base import Platform
from blogquality.platforms.recognition import PATTERNS
from blogquality.posts.dates import date_before_name
from blogquality.posts.identity import POST_FOLDERS, TOPIC_FOLDERS, post_key, post_url, with_query
from blogquality.posts.periods import archive_date
from blogquality.sites.topics import TOPIC_WORDS

_END = r"(?:\.html?|/)?$"
ALL_POSTS = re.compile(
    r"/(?:(?:blog|year|posts?)-)?(?:archives?|archiv|archivos?|archivio|archief|arquivos?|arkiv"
    r"|posts?|blog|articles?|writings?|essays|entries|all(?:-posts)?|timeline|归档)" + _END,
    re.I,
)
_PAGE_IN_PATH = re.compile(
    r"(?<=/)(?:(?:page|pagina|seite|strona|sayfa)[/_:-]?|index[_-]?)(\d{1,6})" + _END, re.I
)
_PAGE_IN_QUERY = re.compile(rf"(?:{PATTERNS.pager_prefix})?(?:paged?|pg|pagina|seite)=(\d{{1,6}})")
_POST_NUMBER = re.compile(r"(?:^|&)(p|id|post|post_id|entry|article|itemid)=[^&]+$", re.I)
_POST_FOLDER = re.compile(POST_FOLDERS, re.I)
_IN_POST_FOLDER = re.compile(rf"/(?:{POST_FOLDERS})/[^/?]|[?&]p=\d")
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?|index\.php|pages?", re.I)
_TOPIC = re.compile(
    rf"/{TOPIC_FOLDERS}(?:[/:]|\.html?$|$)"
    rf"|[?&](?:{TOPIC_WORDS}|{PATTERNS.topic_parameter}|author(?:_name)?)=",
    re.I,
)
_FILE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|heic|pdf|epub|zip|t?gz|bz2|xz|tar|7z|rar|dmg"
    r"|exe|apk|deb|iso|mp[34]|m4[av]|og[gv]|wav|flac|mov|avi|webm|swf|xml|xsl|rss|atom|rdf|opml|json"
    r"|txt|md|csv|tsv|css|m?js|map|woff2?|[ot]tf|eot|docx?|xlsx?|pptx?|od[tsp]|ipynb|py|sh|ics|asc"
    r"|gpx|km[lz]|webmanifest)$",
    re.I,
)
_MACHINERY = re.compile(
    rf"{PATTERNS.machinery_url}|/(?:cdn-cgi|feeds)/"
    r"|/(?:feed(?:/(?:rss2?|atom|rdf))?|trackback|embed)/?$"
    r"|[?&](?:feed|s|q|search|sitemap|action|preview)=",
    re.I,
)
_STANDING_NAMES = (
    r"about(?:[-_]?(?:me|us))?|contact(?:[-_]?(?:me|us))?|kontakt|contacto|search|suche|rss|atom"
    r"|404|offline|privacy(?:-policy)?|datenschutz(?:erkl\w+)?|imprint|terms(?:-of-\w+)?|legal|now"
    r"|disclaimer|licen[cs]e|colophon|uses|cv|resume|portfolio|projects|talks|publications|links?"
    r"|friends|blogroll|guestbook|subscribe|newsletter|sitemap|log-?in|sign-?(?:in|up)|register"
    rf"|account|cart|checkout|shop|donate|{PATTERNS.standing_name}|admin|faq|impressum|关于|友链"
    r"|(?:ueber|obo-mne|acerca|a-propos)(?:-m\w{1,3}|-uns|-de)?|uber-(?:mich|uns)|about-m\w{1,3}"
)
_BELOW_HOME = re.compile(
    r"(?:[a-z]{2}(?:-[a-z]{2,4})?/)?(?:pages?/|about/)?"
    rf"(?:{_STANDING_NAMES}|archives?|posts?|blog|tags|categories)(?:\.html?|/(?:index\.html)?)?",
    re.I,
)
_STANDING_NAME = re.compile(rf"/(?:{_STANDING_NAMES}){_END}", re.I)
_PATH_IN_QUERY = re.compile(PATTERNS.path_in_query)
_SCRIPT = re.compile(r"(?:^|\.(?:php|aspx?|cgi|pl|cfm|jsp))$")
_PAGE_PATH = re.compile(PATTERNS.page_path)
_OLDER_POSTS = re.compile(PATTERNS.older_posts_query)
_PERIOD = re.compile(PATTERNS.period_query)
_Shape = tuple[str, ...]


class UrlKind(Enum):
    """What a URL of a blog leads to, as far as the URL tells."""

    POST = auto()
    """It has the shape of the known posts, and few other pages have that shape."""
    POSSIBLE = auto()
    """Only the page can tell, as with `/slug/`."""
    PAGINATION = auto()
    """A page of the home page's listing, the first included, or a further one of the archive."""
    ARCHIVE = auto()
    """A list of all posts, or of a year's, a month's or a day's."""
    TOPIC = auto()
    """A tag, a category or an author, or a list of those."""
    OTHER = auto()


def _plain(url: str) -> str:
    """A URL as most engines would write it. It tells the kind, but cannot be fetched."""
    url = with_query(url)
    return _PATH_IN_QUERY.sub("/", url, count=1) if "?" in url else url


def page_number(url: str) -> tuple[str, int]:
    """The first page of the listing that this URL is a page of, and its number there."""
    base, _, query = url.partition("?")
    parameters, number = [], 1
    for parameter in filter(None, query.split("&")):
        if match := _PAGE_IN_QUERY.fullmatch(parameter):
            number = int(match[1])
        else:
            parameters.append(parameter)
    origin, path = urls.origin_of(base), urls.path_of(base)
    if match := _PAGE_IN_PATH.search(path):
        base, number = origin + path[: match.start()], int(match[1])
    return base + ("?" + "&".join(parameters) if parameters else ""), number


class UrlClassifier:
    """Sorts a blog's URLs, by the shapes of a few that are known to be its posts."""

    def __init__(
        self, home_url: str, known_posts: Sequence[str], platform: Platform | None = None
    ) -> None:
        self._home_url, self._site = home_url, urls.site_of(home_url)
        self._folder = unquote(urls.folder_of(home_url))
        self._has_attachments = bool(platform and platform.has_attachment_pages)
        is_shared = bool(platform and platform.has_blog_in_each_folder)
        self._bounds = self._folder.lower() if is_shared else "/"
        known = [post_url(url) for url in known_posts if self.is_within(url)]
        kinds = [(url, self._plain_kind(url)) for url in known]
        # Posts may have URLs that are archives or topics elsewhere, such as /2024/05/17/.
        odd = Counter(_shape(url) for url, kind in kinds if kind and kind is not UrlKind.OTHER)
        self._odd_shapes = {shape for shape, n in odd.items() if n > 1 and 2 * n > len(known)}
        known = [url for url, kind in kinds if not kind and not self._is_standing_page(url)]
        self._known = {urls.identity(url) for url in known}
        shapes = [_shape(url) for url in known]
        self._shapes = set(shapes)
        are_most_telling = 2 * sum(map(self._is_telling, shapes)) > len(shapes)
        self.has_telling_shape = are_most_telling or bool(self._odd_shapes)
        """Whether a URL shows that it is a post's, as `/posts/slug/` does and `/slug/` not."""

    def is_within(self, url: str) -> bool:
        """Whether it is on the blog's site and, where each folder is a blog, in its folder."""
        if urls.site_of(url) != self._site:
            return False
        return self._bounds == "/" or f"{urls.decoded_path(url)}/".lower().startswith(self._bounds)

    def has_usual_shape(self, url: str) -> bool:
        """Whether it has a known post's shape, perhaps in another language's folder."""
        shape = _shape(url)
        is_translated = shape[0] == "folder" and _LANGUAGE.fullmatch(shape[1])
        own = {shape, (shape[0], *shape[2:])} if is_translated else {shape}
        return not self._shapes or not own.isdisjoint(self._shapes)

    def kind_of(self, url: str) -> UrlKind:
        key = urls.identity(url)
        if not self.is_within(url) or post_key(url) != key:
            return UrlKind.OTHER
        if key in self._known:
            return UrlKind.POST
        kind, shape = self._plain_kind(url), _shape(url)
        if kind is not UrlKind.OTHER and shape in self._odd_shapes:
            return UrlKind.POST
        if not kind and shape in self._shapes and self._is_telling(shape):
            return UrlKind.POST
        path = urls.decoded_path(url)
        if not (f"{path}/".startswith(self._folder) or (not kind and shape in self._shapes)):
            return UrlKind.OTHER
        return kind or self._unusual_kind(url, shape)

    def may_be_post(self, url: str) -> bool:
        return self.kind_of(url) in (UrlKind.POST, UrlKind.POSSIBLE)

    def rules_out(self, url: str) -> bool:
        """Whether it is no post wherever the blog keeps them, which may be outside its folder."""
        as_folder = urls.decoded_path(url).rstrip("/") + "/"
        is_above = "?" not in url and self._folder.startswith(as_folder)
        is_copy = post_key(url) != urls.identity(url)
        is_day = (period := archive_date(url)) and period.day  # a diary's posts have no other name
        is_other = self._plain_kind(url) and not is_day
        return bool(is_above or is_copy or is_other or self._is_standing_page(url))

    def _plain_kind(self, url: str) -> UrlKind | None:
        """The kind of a URL that is no post's on any usual blog."""
        first, _ = page_number(url := _plain(url))
        path, query = urls.decoded_path(first), first.partition("?")[2]
        if path.startswith(self._folder):  # a blog may live at /cat/ or /2024/
            path = path[len(self._folder) - 1 :]
        target = f"{path}?{query}" if query else path
        if is_file(first) or _MACHINERY.search(target):
            return UrlKind.OTHER
        if archive_date(target) and not _TOPIC.search(target):
            return UrlKind.ARCHIVE
        if date_before_name(path):
            return UrlKind.OTHER if first != url else None
        if _TOPIC.search(target):
            return UrlKind.TOPIC
        if _PERIOD.search(query):
            return UrlKind.ARCHIVE
        is_home = urls.identity(url) == urls.identity(self._home_url)
        if is_home or first != url or _OLDER_POSTS.search(query):
            return UrlKind.PAGINATION
        is_list = ALL_POSTS.search(path) and path.rstrip("/").count("/") <= 2 and not query
        return UrlKind.ARCHIVE if is_list else None

    def _is_telling(self, shape: _Shape) -> bool:
        if shape[0] != "folder" or shape[-1] == "number":
            return True
        folders = shape[1:-1]
        own = folders[self._folder.count("/") - 1 :]
        if folders and _POST_FOLDER.fullmatch(folders[-1]):
            return True
        return any(not _LANGUAGE.fullmatch(folder) for folder in own)

    def _is_standing_page(self, url: str) -> bool:
        """Further down than `is_standing_page` looks, unless that is where the posts lie."""
        if is_standing_page(url, self._home_url):
            return True
        shape = _shape(url)
        if shape[0] != "folder" or (self._is_telling(shape) and _POST_FOLDER.fullmatch(shape[-2])):
            return False
        return bool(_STANDING_NAME.search(urls.decoded_path(url)))

    def _unusual_kind(self, url: str, shape: _Shape) -> UrlKind:
        """For a URL on the blog that has no telling shape."""
        path = urls.path_of(url := _plain(url))
        if self._is_standing_page(url) or (
            path.endswith("/") and "?" in url and not _POST_NUMBER.search(url.partition("?")[2])
        ):
            return UrlKind.OTHER
        if shape in self._shapes or not self._shapes:
            return UrlKind.POSSIBLE
        parent = urls.origin_of(url) + path.rstrip("/").rpartition("/")[0] + "/"
        if shape[0] == "folder" and shape[-1] == "number" and ALL_POSTS.search(parent):
            return UrlKind.PAGINATION  # as in /posts/2/
        is_below_post = urls.identity(parent) in self._known or (
            self._has_attachments
            and not self._plain_kind(parent)
            and _shape(parent) in self._shapes
        )
        return UrlKind.OTHER if is_below_post or _PAGE_PATH.fullmatch(path) else UrlKind.POSSIBLE


@lru_cache(maxsize=2_048)  # a blog's pages link to the same posts again and again
def may_be_post(url: str, home_url: str) -> bool:
    """False for a listing, a file, a copy or a standing page. It needs no known posts."""
    return not UrlClassifier(home_url, ()).rules_out(url)


def is_standing_page(url: str, home_url: str) -> bool:
    """Whether it is a page such as About, contact, search or archives, just below the home page."""
    own = urls.decoded_path(url).removeprefix(unquote(urls.folder_of(home_url))).removeprefix("/")
    return "?" not in url and bool(_BELOW_HOME.fullmatch(own))


def is_file(url: str) -> bool:
    """Whether it ends as an image, a document or another file that is no web page."""
    return bool(_FILE.search(urls.decoded_path(url)))


def has_post_path(url: str) -> bool:
    """Whether it has a date before its name, or lies in a folder such as `/posts/`."""
    return bool(date_before_name(url) or _IN_POST_FOLDER.search(url)) and not archive_date(url)


def reads_like_post(url: str) -> bool:
    """Whether a URL has a date, or a name as long as a title."""
    path = urls.decoded_path(_plain(url)).rstrip("/")
    return bool(date_before_name(path)) or path.rpartition("/")[2].count("-") >= 2


def _shape(url: str) -> _Shape:
    """What the URLs of one blog's posts have in common."""
    url = _plain(url)
    path, query = urls.decoded_path(url).rstrip("/"), url.partition("?")[2]
    if match := _POST_NUMBER.search(query):
        return "query", path, match[1].lower()
    if query and _SCRIPT.search(path):
        return "query", path, *(parameter.partition("=")[0] for parameter in query.split("&"))
    if dated := date_before_name(path):  # a post's categories may stand before the date
        return "dated", re.sub(r"\d+", "0", dated[0]), str(path.count("/", dated.end()))
    *folders, name = path.split("/")[1:] or [""]
    is_number = re.fullmatch(r"\d+(?:\.html?)?", name)
    folders = ["0" if folder.isdigit() else folder for folder in folders]
    return "folder", *folders, "number" if is_number else "name"
