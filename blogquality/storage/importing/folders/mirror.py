"""Give each file of a folder its original URL and time, and each link its original target.

A tool's own record of a URL counts most. Otherwise the URL is one that the file's name may stand
for: the one that the page calls its own, or that the site links to, or like most others.
"""

import heapq
import posixpath
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.posts.identity import post_key, post_url
from blogquality.posts.split_posts import numbered_from
from blogquality.storage.importing.folders import httrack, links
from blogquality.storage.importing.folders.contents import CSS, HTML, XML, Content, read_content
from blogquality.storage.importing.folders.files import FolderFiles, LeaveOut
from blogquality.storage.importing.folders.layout import FolderLayout, Place
from blogquality.storage.importing.folders.names import targets_of
from blogquality.storage.importing.folders.wayback import time_of

_MENTION = re.compile(r"""(https?://[^\s"'<>#]++)|(?:href|src)=["']?(/[^\s"'<>#]*+)""", re.A)
_WITH_HASH = re.compile(r"""["'(=/]([^\s"'<>(=/?]++)\?([^\s"'<>#)]++)""", re.A)
_NOT_RELATIVE = re.compile(r"[/#?]|$|(?:https?|ftp|mailto|javascript|data|tel|about|blob):", re.I)
_FROM_ROOT = re.compile(r"/(?!/)")
_SHORT_LINK = re.compile(r"\?(?:p|page_id)=\d+$")
_SAMPLED_PAGES = 10
_FIRST_WEB_PAGE = datetime(1991, 1, 1, tzinfo=UTC).timestamp()


@dataclass(slots=True)
class MirrorFile:
    """A page or another file of the folder."""

    path: str
    source: str
    """The path to read: that of wget's copy from before it converted the links, if there is one."""
    place: Place
    mime: str
    url: str = ""
    status: int = 200
    at: datetime | None = None
    """None unless the tool has recorded it."""
    own_links: tuple[str, ...] = ()
    """The page's canonical link and its `og:url`, as they are written."""

    def lies_below(self, home: str) -> bool:
        is_in_folder = f"{urls.path_of(self.url)}/".startswith(urls.folder_of(home))
        return is_in_folder and urls.site_of(self.url) == urls.site_of(home)


class Mirror:
    """The files of a folder that hold the blog at `home`. Making one reads each text once."""

    def __init__(self, folder: Path, home: str, leave_out: LeaveOut, besides: Path) -> None:
        self.files, self._home = FolderFiles(folder, leave_out, besides), home
        self._layout = FolderLayout(str(folder), self.files.times.keys(), home)
        self._log = httrack.read_logs(self.files)
        self._mentions: dict[str, str] = {}
        """The URLs that the texts name in full, by `_loosely`."""
        self._queries: dict[str, str] = {}
        """The queries that links give to HTTrack's hashed names."""
        self.pages: dict[str, MirrorFile] = {}
        originals = {p: k for p in self.files.times if (k := self._unconverted(p))}
        copies = set(originals.values())
        for path in self.files.times:
            if path not in copies and (place := self._layout.place_of(path)):
                try:
                    self._read(MirrorFile(path, originals.get(path, path), place, ""))
                except OSError as error:
                    leave_out(path, f"it cannot be read ({error.strerror})")
        self._name_pages()
        self._resolve_short_links()
        self._name_lone_copies()
        self._mentions.clear()

    def content_of(self, page: MirrorFile) -> Content:
        declared = self._log[page.path].mime if page.path in self._log else ""
        with self.files.open(page.source) as file:
            return read_content(file, page.place.name, declared, page.place.stamp)

    def body_of(self, page: MirrorFile) -> bytes:
        """A text's bytes with its original links. Empty for any other file."""
        content = self.content_of(page)
        return content.encoded(self.restored(page, content.text or ""))

    def page_of(self, file: MirrorFile) -> Page | None:
        with suppress(OSError, Refusal):
            return Page(file.url, self.body_of(file)) if file.mime == HTML else None
        return None

    def time_of(self, page: MirrorFile) -> datetime:
        """Without a tool's record it is the file's time, unless that cannot be true."""
        now, modified = datetime.now(UTC), self.files.times[page.source]
        is_possible = _FIRST_WEB_PAGE < modified <= now.timestamp()
        return page.at or (datetime.fromtimestamp(modified, UTC) if is_possible else now)

    def restored(self, page: MirrorFile, text: str) -> str:
        """The text with its original links. It stays as it is unless a tool has converted them."""
        new, is_converted = self._with_urls(page, text)
        return new if is_converted or (page.mime != XML and self._was_converted) else text

    @cached_property
    def _was_converted(self) -> bool:
        """Many a converted link works on the web too, so a page alone may not show it."""
        pages = (page for page in self.pages.values() if page.mime == HTML)
        for page in heapq.nsmallest(_SAMPLED_PAGES, pages, key=lambda each: len(each.url)):
            with suppress(OSError):
                if self._with_urls(page, self.content_of(page).text or "")[1]:
                    return True
        return False

    def _with_urls(self, page: MirrorFile, text: str) -> tuple[str, bool]:
        """The text with URLs for its relative links, and whether one of them was converted.

        Conversion leaves no link that starts at the site's root, so a text with many stays.
        """
        signs = Counter[str]()

        def restore(link: str) -> str | None:
            url = self.url_of(page, link)
            signs["from root"] += bool(_FROM_ROOT.match(link))
            signs["relative"] += bool(url)
            if url and not signs["converted"]:
                signs["converted"] += self._is_converted(page, link)
            # wget puts the file's name before `#part`, which marks a heading's own anchor.
            return url.removeprefix(page.url) if url and url.startswith(f"{page.url}#") else url

        replace = links.with_links_in_style if page.mime == CSS else links.with_links_in_markup
        new = replace(text, restore) if page.source == page.path else text
        if signs["relative"] <= signs["from root"]:
            return text, False
        return new, bool(signs["converted"])

    def url_of(self, page: MirrorFile, link: str) -> str | None:
        """The URL of the file that a relative link leads to. None for any other link."""
        if _NOT_RELATIVE.match(link):
            return None
        link, mark, fragment = link.partition("#")
        name, _, query = link.partition("?")
        if target := self._target_of(page, link):
            url, query = target.url, ""
        elif target := self._target_of(page, name):
            url, query = target.url, "" if "?" in target.url else query
        elif ":" not in name.partition("/")[0] and (place := self._place_of(page, name)):
            plain = httrack.without_hash(place.name, query) or place.name
            mime = HTML if plain.endswith(".html") else ""
            url = place.origin + next(iter(targets_of(plain, mime, lambda _: None).values()))
        else:
            return None
        return url + links.as_ascii("?" * bool(query) + query + mark + fragment)

    def _is_converted(self, page: MirrorFile, link: str) -> bool:
        """Whether a link works in the folder, and would have led elsewhere on the web."""
        name = link.partition("#")[0]
        if target := self._target_of(page, name) or self._target_of(page, name.partition("?")[0]):
            written = urls.resolve(page.url, links.as_ascii(name)) or page.url
            return _loosely(written.partition("?")[0]) != _loosely(target.url.partition("?")[0])
        place = self._place_of(page, name)
        return bool(place and place.origin != page.place.origin and _is_public(place.origin))

    def _place_of(self, page: MirrorFile, link: str) -> Place | None:
        path = _joined(page.path, links.as_path(link))
        return self._layout.place_of(path + "/" * link.endswith("/"))

    def _target_of(self, page: MirrorFile, link: str) -> MirrorFile | None:
        path = _joined(page.path, links.as_path(link))
        raw = _joined(page.path, links.as_path(link.replace("%", "%25")))
        paths = (path, raw, normalize("NFD", path))
        return next(filter(None, map(self.pages.get, paths)), None)

    def _unconverted(self, path: str) -> str | None:
        """`wget -K` keeps `a.html` as `a.html.orig`, or as `a.orig` if it has added the ending."""
        names = f"{path}.orig", re.sub(r"\.(?:html|css)$", ".orig", path)
        return next((name for name in names if name != path and name in self.files), None)

    def _read(self, page: MirrorFile) -> None:
        content, entry = self.content_of(page), self._log.get(page.path)
        text, notes = content.text or "", content.notes
        if httrack.is_own_index(text):
            return
        page.mime, page.status = content.mime, entry.status if entry else 200
        page.at = content.replay.at or time_of(page.place.stamp) or notes.at
        for address in (content.replay.url, entry and entry.url, notes.address):
            page.url = page.url or self._recorded_url(page, address or "")
        if content.mime == HTML:
            page.own_links = _own_links(text)
        for absolute, from_root in set(_MENTION.findall(text)):
            link = links.as_ascii(links.unescaped(absolute or from_root))
            if url := urls.resolve(page.place.origin, link):
                key = _loosely(url)
                self._mentions[key] = min(url, self._mentions.get(key, url))
        for name, query in _WITH_HASH.findall(text) if notes.address or page.mime == CSS else ():
            if httrack.without_hash(name, query := links.unescaped(query)):
                self._queries[links.as_path(name)] = query
        self.pages[page.path] = page

    def _recorded_url(self, page: MirrorFile, address: str) -> str:
        """Empty if it is another site's, as on a page that was itself published from a mirror."""
        link = links.as_ascii(address if re.match("https?://", address) else f"//{address}")
        url = urls.resolve(page.place.origin, link) if address else None
        is_of_site = url and urls.site_of(url) == urls.site_of(page.place.origin)
        return self._at_home(url) if url and is_of_site else ""

    def _at_home(self, url: str) -> str:
        is_own = urls.site_of(url) == urls.site_of(self._home)
        return urls.moved_to(url, self._home) if is_own else url

    def _name_pages(self) -> None:
        habits, unsure = defaultdict[object, Counter[str]](Counter), []
        for page in (page for page in self.pages.values() if not page.url):
            name, query = page.place.name, self._queries.get(posixpath.basename(page.path))
            if query and (plain := httrack.without_hash(name, query)):
                name = f"{plain}?{links.as_path(query)}"
            targets = targets_of(name, page.mime, partial(self._kind_of_file, page))
            options = {how: page.place.origin + target for how, target in targets.items()}
            alike = habits[page.place.origin, *options]
            if found := self._attested(page, options):
                alike[found[0]] += 1
                page.url = self._at_home(found[1])
            else:
                unsure.append((page, options, alike))
        for page, options, alike in unsure:
            page.url = options[max(options, key=alike.__getitem__)]

    def _kind_of_file(self, page: MirrorFile, name: str) -> str | None:
        path = page.path[: len(page.path) - len(posixpath.basename(page.place.name))]
        path += posixpath.basename(name)
        return "file" if path in self.files else "folder" if path in self.files.folders else None

    def _attested(self, page: MirrorFile, options: dict[str, str]) -> tuple[str, str] | None:
        """The option that the page or its site names, and how the URL is spelled there."""
        stated = (k for k in page.own_links if _NOT_RELATIVE.match(k))
        own = [url for k in stated if (url := urls.resolve(page.place.origin, links.as_ascii(k)))]
        for url in own:
            for simplified in (_loosely, lambda each: unquote(urls.identity(each), "latin-1")):
                for how, option in options.items():
                    if simplified(url) == simplified(option):
                        return how, url if "?" in option else url.partition("?")[0]
        found = ((how, self._mentions.get(_loosely(option))) for how, option in options.items())
        return next(((how, url) for how, url in found if url), None)

    def _resolve_short_links(self) -> None:
        """A tool saves the page to which `?p=5` redirects under the name `?p=5`.

        wget may then point all links to that file, even the canonical link of the page itself.
        """
        for page in sorted(self.pages.values(), key=lambda each: len(each.url)):
            for link in page.own_links:
                url = self.url_of(page, link) or urls.resolve(page.url, links.as_ascii(link))
                if _SHORT_LINK.search(page.url) and url and self._is_permalink(url):
                    page.url = self._at_home(url)
                target = None if _NOT_RELATIVE.match(link) else self._target_of(page, link)
                if target and _SHORT_LINK.search(target.url) and self._is_permalink(page.url):
                    target.url = page.url

    def _is_permalink(self, url: str) -> bool:
        if "?" in url or urls.site_of(url) != urls.site_of(self._home):
            return False
        is_home = urls.identity(url) == urls.identity(self._home)
        return not is_home and post_url(url) == url and not numbered_from(url)

    def _name_lone_copies(self) -> None:
        """A copy for phones or for a reply stands for its page, if that was not saved."""
        pages = [page for page in self.pages.values() if page.mime == HTML and page.status == 200]
        keys = {urls.identity(page.url) for page in pages}
        for page in sorted(pages, key=lambda each: len(each.url)):
            if post_key(page.url) not in keys:
                keys.add(post_key(page.url))
                page.url = post_url(page.url)


def _own_links(text: str) -> tuple[str, ...]:
    head = re.split(r"(?i)<body[\s>]", text, maxsplit=1)[0]
    tags = list(links.tags_in(head, "link", "meta"))
    found = [tag.get("href") for tag in tags if tag.get("rel", "").lower() == "canonical"][:1]
    found += [tag.get("content") for tag in tags if tag.get("property") == "og:url"][:1]
    return tuple(filter(None, found))


def _joined(path: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), link))


def _loosely(url: str) -> str:
    """What a URL and its file's name have in common: no scheme, no `www.` and no escapes."""
    return urls.site_of(url) + unquote(url[len(urls.origin_of(url)) :], "latin-1")


def _is_public(origin: str) -> bool:
    return bool(urls.domain_of(urls.host_of(origin)))
