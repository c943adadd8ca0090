"""What a folder's feeds and pages of posts say of each file. The index then judges the pages."""

from collections.abc import Iterator
from contextlib import suppress

from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.reader import parse_feed
from blogquality.platforms.recognition import Platforms
from blogquality.posts.entries import entry_url, listed_posts
from blogquality.posts.listings.html import HtmlListingReader
from blogquality.posts.listings.pagination import later_pages
from blogquality.posts.page_kinds import declares_post
from blogquality.posts.split_posts import numbered_from
from blogquality.posts.standing_pages import lies_beside_home
from blogquality.posts.url_kinds import UrlClassifier, UrlKind, may_be_post
from blogquality.storage.capture import SavedAs
from blogquality.storage.importing.folders.contents import HTML, XML
from blogquality.storage.importing.folders.mirror import Mirror, MirrorFile


class FolderListings:
    """The posts that the blog's feeds, home page, further pages and archives show."""

    def __init__(self, mirror: Mirror, own: list[MirrorFile], home: str) -> None:
        self._mirror, self._home, platforms = mirror, home, Platforms()
        files = [k for k in own if k.status == 200 and k.lies_below(home)]
        known, platform = list(self._in_feeds(files)), None
        self._listed = set(map(urls.identity, known))
        for file in files:
            if urls.identity(file.url) == urls.identity(home) and (page := mirror.page_of(file)):
                later, platform = later_pages(page, platforms), platforms.recognise(page)
                known = known or [url for url in listed_posts(page) if url not in later]
        self._classifier = UrlClassifier(home, known, platform)
        self._knows_posts = bool(known)
        reader = HtmlListingReader(self._classifier, platforms)
        for file in files:
            kind = self._classifier.kind_of(file.url)
            if kind in (UrlKind.PAGINATION, UrlKind.ARCHIVE) and (page := mirror.page_of(file)):
                at, is_archive = mirror.time_of(file), kind is UrlKind.ARCHIVE
                self._listed |= reader.read(page, at, is_archive=is_archive).keys

    def role_of(self, file: MirrorFile) -> SavedAs | None:
        """None if it is not the blog's. Outside its folder, that is all but its posts."""
        url, classifier = file.url, self._classifier
        if urls.identity(url) in self._listed:
            return SavedAs.LISTED_POST
        kind = classifier.kind_of(url) if file.mime == HTML else UrlKind.OTHER
        if kind is UrlKind.POST:
            return SavedAs.LIKELY_POST
        if not file.lies_below(self._home):
            return SavedAs.PAGE if kind is UrlKind.POSSIBLE and self._knows_posts else None
        if kind is UrlKind.POSSIBLE:
            is_apart = classifier.has_telling_shape and lies_beside_home(url, self._home)
            page = self._mirror.page_of(file) if is_apart else None
            is_standing = is_apart and not (page and declares_post(page))
            return SavedAs.FILE if is_standing else SavedAs.PAGE
        is_part = (first := numbered_from(url)) and may_be_post(first, self._home)
        return SavedAs.PAGE if is_part and kind is UrlKind.OTHER else SavedAs.FILE

    def _in_feeds(self, files: list[MirrorFile]) -> Iterator[str]:
        for file in (file for file in files if file.mime == XML):
            with suppress(OSError, Refusal):
                feed = parse_feed(file.url, self._mirror.body_of(file))
                entries = () if feed.holds_comments else feed.entries
                yield from filter(None, (entry_url(k, feed, self._home) for k in entries))
