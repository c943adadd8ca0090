"""Tell whether a feed's entry has the whole of its post, or an excerpt."""

import html
import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.text.words import squeeze
from blogquality.platforms.recognition import Platforms
from blogquality.posts.post import Completeness
from blogquality.utils.caching import cached_property

_MORE = (
    r"(?:read|see|view) (?:more|on|the (?:rest|(?:full|whole|entire) \w+)|full \w+)"
    r"|(?:continue|keep) reading|weiterlesen|mehr lesen|lire la suite|continuer la lecture"
    r"|(?:leer|ler|leia) m[aá]i?s|(?:seguir|sigue|continuar?|continue) le[yn]\w+"
    r"|leggi (?:tutto|di più)"
    r"|continua a leggere|lees (?:meer|verder)|verder lezen|l[äæe]s mere?|czytaj (?:dalej|więcej)"
    r"|читать (?:далее|дальше|полностью)|подробнее|ادامه.? مطلب|[阅閱][读讀](?:全文|更多)|继续阅读"
    r"|続きを読む|더 ?보기"
)
_MORE_LABEL = re.compile(rf"\W*(?:{_MORE}|more\W*$)", re.I)
_CUT_SIGN = re.compile(
    rf"[\[(] ?(?:…|\.\.\.) ?[\])]\W*$|(?:^|\n|[.…\]。] ?)\W*(?:{_MORE})\W*$", re.I
)
_ELLIPSIS = re.compile(r"(?:…|\.\.\.)\s*$")
_SENTENCE_END = re.compile(r"[.!?。！？؟][\W_]*$")
_TAG = re.compile(r"<[^<>]*>")
_BLOCK_TAG = re.compile(r"<(?:p|br|div|li|h[1-6]|pre)[\s/>]", re.I)
_TAIL_CHARS = 100
"""What may follow the link to the rest, such as a line of tags."""
_SAMPLE, _SAMPLE_CHARS = 50, 20_000
_LONG_CHARS, _VERY_LONG_CHARS = 1_100, 3_000
"""Few excerpts with paragraphs are longer than the first, and next to none than the second."""


class FeedTexts:
    """What one feed gives of its posts. An entry alone often does not show that."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._platform = Platforms().of_generator(feed.generator)

    def completeness(
        self, entry: Entry, tree: LexborHTMLParser | None, url: str, text: str
    ) -> Completeness | None:
        """None where the platform's feeds give a members' post's preview as if it were whole."""
        if _points_to_rest(tree, url, text):
            return "summary"
        if len(text) < _VERY_LONG_CHARS and self._is_excerpt(entry, text):
            return "summary"
        return None if self._platform and self._platform.has_unmarked_previews else "whole"

    def _is_excerpt(self, entry: Entry, text: str) -> bool:
        if _ELLIPSIS.search(text[-10:]) and (self._has_ellipses or not entry.has_content):
            return self._has_ellipses or not self._has_whole_descriptions
        if self._cut_length and abs(len(_plain(entry)) - self._cut_length) <= 2:
            return True
        # A note without a title has nothing that it could be the summary of.
        return not (entry.has_content or self._has_whole_descriptions or not entry.title)

    @cached_property
    def _sample(self) -> list[tuple[Entry, str]]:
        entries = self._feed.entries[:_SAMPLE]
        return [(entry, text) for entry in entries if (text := _plain(entry))]

    @cached_property
    def _has_ellipses(self) -> bool:
        """Whether too many texts trail off for that to be their author's style."""
        count = sum(bool(_ELLIPSIS.search(text[-10:])) for _, text in self._sample)
        return count > 1 and 3 * count > len(self._sample)

    @cached_property
    def _cut_length(self) -> int | None:
        """The length at which many texts break off in mid-sentence, and which none exceeds."""
        longest = max((len(text) for _, text in self._sample), default=0)
        cut = {text for _, text in self._sample if len(text) >= longest - 2}
        ends = Counter(bool(_SENTENCE_END.search(text[-10:])) for text in cut)
        is_usual = ends[False] >= max(3, len(self._sample) / 3)
        return longest if is_usual and 100 <= longest < _LONG_CHARS else None

    @cached_property
    def _has_whole_descriptions(self) -> bool:
        """Whether it puts whole posts where other feeds have a summary."""
        if self._platform and self._platform.has_whole_descriptions:
            return True
        described = [(entry, text) for entry, text in self._sample if not entry.has_content]
        long = sum(
            len(text) > (_LONG_CHARS if _BLOCK_TAG.search(entry.html) else _VERY_LONG_CHARS)
            for entry, text in described
        )
        notes = sum(not entry.title for entry, _ in described)
        return 3 * (long + notes) >= len(self._sample) > 0


def _plain(entry: Entry) -> str:
    """Roughly an entry's text, without the cost of parsing it."""
    return squeeze(html.unescape(_TAG.sub(" ", entry.html[:_SAMPLE_CHARS])))


def _points_to_rest(tree: LexborHTMLParser | None, url: str, text: str) -> bool:
    """Whether the text ends with "[…]" or "Read more". A link blog's "Read more" leads away."""
    for link in tree.css("a[href]")[-5:] if tree else ():
        label = squeeze(link.text())
        if not _MORE_LABEL.match(label) or label[:8] not in text[-len(label) - _TAIL_CHARS :]:
            continue
        target = urls.resolve(url, link.attributes.get("href") or "") or url
        if urls.path_of(target).rstrip("/") == urls.path_of(url).rstrip("/"):
            return True
        if urls.site_of(target) != urls.site_of(url):
            return False
    return bool(_CUT_SIGN.search(text[-60:]))
