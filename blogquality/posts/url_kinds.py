"""Tell a blog's posts from its other pages by their addresses alone."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from urllib.parse import unquote

from blogquality.extract import urls
from blogquality.extract.html.navigation import ABOUT
from blogquality.extract.html.topics import TOPIC_WORDS
from blogquality.posts.dates import archive_date, date_before_name
from blogquality.posts.standing_pages import STANDING_NAMES

_END = r"(?:\.html?|/)?$"
ALL_POSTS = re.compile(
    r"/(?:(?:blog|year|posts?)-)?(?:archives?|archiv|archivos?|archivio|archief|arquivos?|arkiv"
    r"|posts?|blog|articles?|writings?|essays|entries|all(?:-posts)?|timeline|归档)" + _END,
    re.I,
)
_PAGE_IN_PATH = re.compile(
    r"(?<=/)(?:(?:page|pagina|seite|strona|sayfa)[/_:-]?|index[_-]?)(\d{1,6})" + _END, re.I
)
_PAGE_IN_QUERY = re.compile(r"(?:query-(?:\d+-)?)?(?:paged?|pg|pagina|seite)=(\d{1,6})")
_POST_NUMBER = re.compile(r"(?:^|&)(p|id|post|post_id|entry|article|itemid)=[^&]+$", re.I)
_POST_FOLDER = re.compile(r"posts?|p|blog|articles?|archives?|entry|entries|notes?|essays?", re.I)
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?|index\.php|pages?", re.I)
_TOPIC = re.compile(
    rf"/(?:all-)?(?:{TOPIC_WORDS}|authors?|autor|auteur|series|type)(?:[/:]|\.html?$|$)"
    rf"|[?&](?:{TOPIC_WORDS}|category_name|author(?:_name)?)=",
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
    r"/(?:wp-(?:admin|content|includes|json)|cdn-cgi|feeds|attachment)/|/(?:wp-[a-z-]+|xmlrpc)\.php"
    r"|/(?:feed(?:/(?:rss2?|atom|rdf))?|trackback|embed)/?$"
    r"|[?&](?:feed|s|q|search|attachment(?:_id)?|page_id|rest_route|sitemap|action|preview)=",
    re.I,
)
_STANDING_PAGE = re.compile(rf"/(?:{STANDING_NAMES}){_END}", re.I)
_ABOUT = re.compile(ABOUT.address.replace(r"[\w.-]{0,20}", r"(?:-m\w{1,3}|-uns|-de)?(?:\.html?)?"))
_COPY_PATH = re.compile(r"(?<=[^/]/)(?:amp|print|comment-page-\d+)(?:/|/index\.html?)?$")
_COPY_PARAMETER = re.compile(
    r"(?:amp|noamp|print|replytocom|cpage|showComment|share|like_comment|_wpnonce|ref|nb)(?:=|$)"
    r"|m=[01]$|(?:output|format)=(?:amp|print)$|mc_[ce]id=|(?:pk|mtm)_\w+="
)
_QUOTED_QUERY = re.compile(r"%3F(?=[\w-]+=)", re.I)
"""As in the links of a site that was made from a mirror."""
_PATH_IN_QUERY = re.compile(r"/(?:index\.php)?\?/?(?=[^=&]*/[^=&]*$)")
"""Dotclear and Serendipity without URL rewriting: `/index.php?post/2024/05/17/moss`."""
_SCRIPT = re.compile(r"(?:^|\.(?:php|aspx?|cgi|pl|cfm|jsp))$")
_MAY_BE_COPY = re.compile(r"\?|%3[fF]|/(?:amp|print|comment-page-)")
_Shape = tuple[str, ...]


class AddressKind(Enum):
    """What an address of a blog leads to, as far as the address tells."""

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


def post_address(url: str) -> str:
    """A post's own address, given that of a copy: for AMP, print, phones, comments or tracking."""
    if not _MAY_BE_COPY.search(url):
        return url
    address, _, query = urls.without_tracking(_with_query(url)).partition("?")
    kept = "&".join(p for p in query.split("&") if p and not _COPY_PARAMETER.match(p))
    origin = urls.origin_of(address)
    path = address[len(origin) :]
    own = _COPY_PATH.sub("", path)
    # A post or a tag may itself be called "amp" or "print".
    parent = own.rstrip("/").rpartition("/")[2]
    is_folder = _POST_FOLDER.fullmatch(parent) or _TOPIC.fullmatch(f"/{parent}")
    if own != path and not (is_folder or archive_date(own)):
        path = own.rstrip("/") if own.endswith((".html/", ".htm/")) else own
    mark = "?" if "?" in url else "%3F"
    return origin + path + (mark + kept if kept else "")


def _with_query(url: str) -> str:
    """The address that a mirror's file is named after. It tells the kind, but cannot be fetched."""
    return url if "?" in url else _QUOTED_QUERY.sub("?", url, count=1)


def _plain(url: str) -> str:
    """An address as most engines would write it. It tells the kind, but cannot be fetched."""
    url = _with_query(url)
    return _PATH_IN_QUERY.sub("/", url, count=1) if "?" in url else url


def page_number(url: str) -> tuple[str, int]:
    """The first page of the listing that this address is a page of, and its number there."""
    address, _, query = url.partition("?")
    parameters, number = [], 1
    for parameter in filter(None, query.split("&")):
        if match := _PAGE_IN_QUERY.fullmatch(parameter):
            number = int(match[1])
        else:
            parameters.append(parameter)
    origin, path = urls.origin_of(address), urls.path_of(address)
    if match := _PAGE_IN_PATH.search(path):
        address, number = origin + path[: match.start()], int(match[1])
    return address + ("?" + "&".join(parameters) if parameters else ""), number


class PostAddresses:
    """Sorts a blog's addresses, by the shapes of a few that are known to be its posts.

    With `engine="wordpress"`, whatever lies below a post's address is one of its attachments.
    """

    def __init__(
        self, home_url: str, known_posts: Sequence[str], engine: str | None = None
    ) -> None:
        self._home, self._site = urls.identity(home_url), urls.site_of(home_url)
        self._folder = unquote(urls.folder_of(home_url))
        self._has_attachments = engine == "wordpress"
        known = [post_address(url) for url in known_posts if urls.site_of(url) == self._site]
        kinds = [(url, self._plain_kind(url)) for url in known]
        # Posts may have addresses that are archives or topics elsewhere, such as /2024/05/17/.
        odd = Counter(_shape(url) for url, kind in kinds if kind and kind is not AddressKind.OTHER)
        self._odd_shapes = {shape for shape, n in odd.items() if n > 1 and 2 * n > len(known)}
        known = [url for url, kind in kinds if not kind and not self._is_standing_page(url)]
        self._known = {urls.identity(url) for url in known}
        self._all_shapes = [_shape(url) for url in known]
        self._shapes = set(self._all_shapes)

    @property
    def has_telling_shape(self) -> bool:
        """Whether an address shows that it is a post's, as `/posts/slug/` does and `/slug/` not."""
        return 2 * sum(map(self._is_telling, self._all_shapes)) > len(self._all_shapes) or bool(
            self._odd_shapes
        )

    def has_usual_shape(self, url: str) -> bool:
        """Whether it has a known post's shape, perhaps in another language's folder."""
        shape = _shape(url)
        is_translated = shape[0] == "folder" and _LANGUAGE.fullmatch(shape[1])
        own = {shape, (shape[0], *shape[2:])} if is_translated else {shape}
        return not self._shapes or not own.isdisjoint(self._shapes)

    def kind_of(self, url: str) -> AddressKind:
        key = urls.identity(url)
        if urls.site_of(url) != self._site or urls.identity(post_address(url)) != key:
            return AddressKind.OTHER
        if key in self._known:
            return AddressKind.POST
        kind, shape = self._plain_kind(url), _shape(url)
        if kind is not AddressKind.OTHER and shape in self._odd_shapes:
            return AddressKind.POST
        if not kind and shape in self._shapes and self._is_telling(shape):
            return AddressKind.POST
        path = urls.decoded_path(url)
        if not (f"{path}/".startswith(self._folder) or (not kind and shape in self._shapes)):
            return AddressKind.OTHER
        return kind or self._unusual_kind(url, shape)

    def _plain_kind(self, url: str) -> AddressKind | None:
        """The kind of an address that is no post's on any usual blog."""
        first, _ = page_number(url := _plain(url))
        path, query = urls.decoded_path(first), first.partition("?")[2]
        is_file = _FILE.search(path)
        if path.startswith(self._folder):  # a blog may live at /cat/ or /2024/
            path = path[len(self._folder) - 1 :]
        target = f"{path}?{query}" if query else path
        if is_file or _MACHINERY.search(target):
            return AddressKind.OTHER
        if archive_date(target) and not _TOPIC.search(target):
            return AddressKind.ARCHIVE
        if date_before_name(path):
            return AddressKind.OTHER if first != url else None
        if _TOPIC.search(target):
            return AddressKind.TOPIC
        if "updated-min=" in query:
            return AddressKind.ARCHIVE
        if first != url or "updated-max=" in query or urls.identity(url) == self._home:
            return AddressKind.PAGINATION
        is_list = ALL_POSTS.search(path) and path.rstrip("/").count("/") <= 2 and not query
        return AddressKind.ARCHIVE if is_list else None

    def _is_telling(self, shape: _Shape) -> bool:
        if shape[0] != "folder" or shape[-1] == "number":
            return True
        folders = shape[1:-1]
        own = folders[self._folder.count("/") - 1 :]
        if folders and _POST_FOLDER.fullmatch(folders[-1]):
            return True
        return any(not _LANGUAGE.fullmatch(folder) for folder in own)

    def _is_standing_page(self, url: str) -> bool:
        shape, path = _shape(url), urls.path_of(url)
        if shape[0] != "folder" or (self._is_telling(shape) and _POST_FOLDER.fullmatch(shape[-2])):
            return False
        return bool(_STANDING_PAGE.search(path) or _ABOUT.search(path))

    def _unusual_kind(self, url: str, shape: _Shape) -> AddressKind:
        """For an address on the blog that has no telling shape."""
        path = urls.path_of(url := _plain(url))
        if self._is_standing_page(url) or (
            path.endswith("/") and "?" in url and not _POST_NUMBER.search(url.partition("?")[2])
        ):
            return AddressKind.OTHER
        if shape in self._shapes or not self._shapes:
            return AddressKind.POSSIBLE
        parent = urls.origin_of(url) + path.rstrip("/").rpartition("/")[0] + "/"
        if shape[0] == "folder" and shape[-1] == "number" and ALL_POSTS.search(parent):
            return AddressKind.PAGINATION  # Octopress's /posts/2/
        is_below_post = urls.identity(parent) in self._known or (
            self._has_attachments
            and not self._plain_kind(parent)
            and _shape(parent) in self._shapes
        )
        is_blogger_page = path.startswith("/p/") and path.endswith(".html")
        return AddressKind.OTHER if is_below_post or is_blogger_page else AddressKind.POSSIBLE


def reads_like_post(url: str) -> bool:
    """Whether an address has a date, or a name as long as a title."""
    path = urls.decoded_path(_plain(url)).rstrip("/")
    return bool(date_before_name(path)) or path.rpartition("/")[2].count("-") >= 2


def _shape(url: str) -> _Shape:
    """What the addresses of one blog's posts have in common."""
    url = _plain(url)
    path, query = urls.decoded_path(url).rstrip("/"), url.partition("?")[2]
    if match := _POST_NUMBER.search(query):
        return "query", path, match[1].lower()
    if query and _SCRIPT.search(path):
        return "query", path, *(parameter.partition("=")[0] for parameter in query.split("&"))
    if dated := date_before_name(path):  # Jekyll puts a post's categories before the date
        return "dated", re.sub(r"\d+", "0", dated[0]), str(path.count("/", dated.end()))
    *folders, name = path.split("/")[1:] or [""]
    is_number = re.fullmatch(r"\d+(?:\.html?)?", name)
    folders = ["0" if folder.isdigit() else folder for folder in folders]
    return "folder", *folders, "number" if is_number else "name"
