"""Find the licence that a page or a feed's entry states for itself, and the one for its blog.

Most mentions of a licence are a picture's credit. So each is judged by its place and its wording.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from blogquality.extract.article.elements import ancestors, label_of, names_of
from blogquality.extract.article.linked_data import LinkedData
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.html import vocabulary
from blogquality.extract.html.landmarks import Label, classify
from blogquality.extract.html.outline import BLOCKS, UNSEEN
from blogquality.extract.html.page import Page
from blogquality.extract.html.vocabulary import name_pattern
from blogquality.extract.html.zones import Zone
from blogquality.extract.rights import licences
from blogquality.extract.rights.licences import WITHHELD, strictest
from blogquality.extract.rights.wording import CREDIT, Subject, is_grant, subject_of

_MAX_MENTIONS, _MAX_NODES, _CONTEXT_CHARS, _MAX_NOTICE_CHARS = 40, 300, 300, 600
_MAX_LABEL_CHARS = 60
_SIGNS = ("CC BY", "CC-BY", "CC\xa0BY", "CC0", "BY-NC", "BY-SA", "reative Commons", "知识共享")
"""A text that names a licence has one of these. They are far quicker to seek than a pattern."""
_LINKS = 'a[href*="creativecommons.org/"], a[rel~=license i]'
_METAS = ("license", "dc.rights", "dcterms.license", "dcterms.rights", "dc.rights.license")
_NOTICE = name_pattern(r"copyright|copyleft|licen[sc](?:e|ing)|reprint|cc|creative-?commons")
_OF_MEDIA = name_pattern(
    r"caption|(?:photo|image|img|media|picture)s?|thumb(?:nail)?|gallery|attachment|cover|hero"
)
_OF_POST = name_pattern(r"(?<![\w-])(?:h?entry|post|article)(?![\w-])", vocabulary.CONTENT)
_POST_FOOTER = name_pattern(r"(?:entry|post|article)[-_]*(?:footer|meta)")
_OF_OTHERS = name_pattern(r"blogroll|linkcat|rss-?summary|widget[-_]rss|recent[-_]?comments")
_OTHERS_HEADING = re.compile(r"blog ?roll|links|friends|credits|友情链接|友链", re.I)
_FRAME = (Label.FOOTER, Label.SIDEBAR, Label.NAVIGATION, Label.HEADER)
_BAR = re.compile(r"[|•·\n]")
_COPYRIGHT = re.compile(r"©|\(c\)|copy(?:right|left)", re.I)
_ATTRIBUTION = re.compile(
    r"(?<![\w-])(?<!CC )(?<!powered )(?:by|von|par|from|via|source|quelle)\s", re.I
)
_CLAUSE_END = re.compile(r"[.,;]\s")
_ONLY_A_LABEL = re.compile(r"\W*(?:(?:licen[sc]ed?|lizenz|under|an?|the|许可协议)\W*)*", re.I)


class Statement(NamedTuple):
    """The licences that a page states. Each is None if there is none, and may be `WITHHELD`."""

    own: str | None = None
    of_blog: str | None = None
    """One that covers the whole blog."""

    @property
    def licence(self) -> str | None:
        """The one that holds for the page."""
        return self.of_blog if self.own is None else self.own


class _Place(Enum):
    """Where on a page a licence is mentioned."""

    FRAME = auto()
    """The site's footer, sidebar or menu."""
    NOTICE = auto()
    """A box for the copyright, or the footer of a post."""
    POST = auto()
    UNMARKED = auto()


class _Mention(NamedTuple):
    """A licence's name or link, with the text around it in its block."""

    licence: str
    before: str
    after: str
    is_declared: bool = False
    """Whether it is a link with `rel=license`."""


def statement_on(page: Page, *, is_home: bool = False) -> Statement:
    """What a page states. What a home page says of itself, it says of the blog."""
    text, anchors = page.text, page.outline.anchors
    has_links = any("license" in k.rel or "creativecommons.org/" in k.href for k in anchors)
    found = list(_declared(page))
    found += _written(page.css, page.base, text, has_links=has_links, is_home=is_home)
    if "ights reserved" in text or "ights Reserved" in text or "禁止转载" in text:
        lines = (k.text for k in page.blocks if k.zone not in (Zone.COMMENTS, Zone.CODE))
        found += [(Subject.POST, WITHHELD)] * any(map(_reserves_post, lines))
    wide = (Subject.BLOG, Subject.CONTENT) if is_home else (Subject.BLOG,)
    return Statement(
        strictest(licence for subject, licence in found if subject not in wide),
        strictest(licence for subject, licence in found if licence and subject in wide),
    )


def licence_of_entry(entry: Entry, tree: LexborHTMLParser | None, url: str) -> str | None:
    """What an entry of a feed or an API states, in its fields or its text. `tree` is its own."""
    html, found = entry.html, [entry.licence]
    if tree:
        has_links = "creativecommons.org/" in html or 'rel="license' in html
        written = _written(tree.css, url, html, has_links=has_links, default=_Place.POST)
        found += [licence for _, licence in written]
        if "ights reserved" in html and any(map(_reserves_post, entry.text.split("\n"))):
            found.append(WITHHELD)
    return strictest(found)


def _reserves_post(line: str) -> bool:
    """Whether a line says "This post is © Ada, all rights reserved", or the like."""
    found = len(line) <= _CONTEXT_CHARS and licences.ALL_RIGHTS_RESERVED.search(line)
    if not found or any(licences.titles_in(line)):
        return False
    return subject_of(line[: found.start()]) is Subject.POST


def _declared(page: Page) -> Iterator[tuple[Subject, str | None]]:
    """The licences in a page's `<link>` and `<meta>` elements and in its JSON-LD."""
    for name in _METAS:
        if said := page.meta(name):
            yield Subject.CONTENT, licences.licence_in(said) or None
    if "icense" not in page.html and "ICENSE" not in page.html:
        return
    for link in page.css("link[rel~=license i], link[itemprop=license]")[:_MAX_MENTIONS]:
        if not any(each.tag == "figure" or _is_about_media(each) for each in ancestors(link, 3)):
            yield Subject.CONTENT, licences.licence_at(page.base, link.attributes.get("href") or "")
    if '"license"' in page.html:
        data = LinkedData(page)
        for subject, given in ((Subject.POST, data.licences), (Subject.BLOG, data.site_licences)):
            yield from ((subject, licences.licence_in(each)) for each in given)


def _written(
    css: Callable[[str], list[LexborNode]],
    base: str,
    text: str,
    *,
    has_links: bool,
    is_home: bool = False,
    default: _Place = _Place.UNMARKED,
) -> Iterator[tuple[Subject, str]]:
    """The licences that the visible text grants, each with what it is for."""
    selectors = [f':lexbor-contains("{sign}")' for sign in _SIGNS if sign in text]
    nodes = [node for selector in [_LINKS] * has_links + selectors for node in _ends(css(selector))]
    blocks = {block.mem_id: block for node in nodes if (block := _block_around(node))}
    for block in blocks.values():
        place = _place_of(block, default)
        if place is None or (is_home and place is _Place.POST and _is_in_article(block)):
            continue
        for mention in _mentions_in(block, base):
            if subject := _subject(mention, place, block):
                is_of_a_post = is_home and subject is Subject.CONTENT and _is_in_post(block)
                yield Subject.POST if is_of_a_post else subject, mention.licence


def _ends(nodes: list[LexborNode]) -> list[LexborNode]:
    """A page may credit hundreds of pictures. Its own statement comes before or after them."""
    return nodes if len(nodes) <= 2 * _MAX_MENTIONS else nodes[:10] + nodes[-_MAX_MENTIONS:]


def _block_around(node: LexborNode) -> LexborNode | None:
    """None within code, or what is not shown."""
    for each in (node, *ancestors(node)):
        if each.tag in UNSEEN or each.tag in ("code", "q", "cite") or _is_about_media(each):
            return None
        if each.tag in BLOCKS:
            return each
    return None


def _is_about_media(node: LexborNode) -> bool:
    """RDFa and microdata can say that a licence is for something other than the page."""
    given = node.attributes
    if re.search(r"(?i)\.(?:jpe?g|png|gif|svg|webp|mp[34])\b|flickr", given.get("about") or ""):
        return True
    if re.search(r"(?:Image|Video|Audio)Object|SourceCode", given.get("itemtype") or ""):
        return True
    is_wrapper = node.tag in ("body", "html", "main", "article")
    if is_wrapper or "widget" in (names := names_of(node)) or _OF_POST.search(names):
        return False
    return node.tag not in ("p", "a") and bool(_OF_MEDIA.search(names))


def _place_of(block: LexborNode, default: _Place) -> _Place | None:
    """None within a comment, a quotation, a listing of code, a figure or a list of others' work."""
    lineage = [each for each in (block, *ancestors(block)) if each.tag not in ("body", "html")]
    is_notice = any(_NOTICE.search(names_of(k)) for k in lineage[:6] if not _is_post(k))
    is_frame = has_aside = False
    for depth, each in enumerate(lineage):
        if _is_post(each):
            if any(k.tag == "blockquote" or _is_comment(k) for k in lineage[depth + 1 :]):
                return None
            if each.tag == "article" and _is_comment(each):
                return None
            return _Place.NOTICE if is_notice or (is_frame and not has_aside) else _Place.POST
        if each.tag in ("pre", "figure", "figcaption") or _is_comment(each):
            return None
        if (each.tag == "blockquote" and not is_notice) or (depth < 3 and _is_about_media(each)):
            return None
        if _OF_OTHERS.search(names := names_of(each)):
            return None
        if _POST_FOOTER.search(names):
            return _Place.NOTICE
        has_aside |= each.tag == "aside"
        is_frame |= "site-info" in names
        label = classify(each.tag or "", each.attributes).label
        is_frame |= label in _FRAME and (each.tag == "footer" or "copyright" not in names)
    return _Place.FRAME if is_frame else _Place.NOTICE if is_notice else default


def _is_comment(node: LexborNode) -> bool:
    is_named = classify(node.tag or "", node.attributes).zone is Zone.COMMENTS
    return is_named and not node.css_first("h1")


def _is_post(node: LexborNode) -> bool:
    """Some themes call the whole page a post, with its footer."""
    if node.tag in ("body", "html"):
        return False
    return node.tag == "article" or bool(_OF_POST.search(names_of(node)))


def _is_in_post(block: LexborNode) -> bool:
    return any(map(_is_post, (block, *ancestors(block))))


def _is_in_article(block: LexborNode) -> bool:
    """Whether it is in one of several posts that a page shows."""
    posts = (each for each in ancestors(block) if _is_post(each) and each.parent)
    return any(sum(map(_is_post, islice(k.parent.iter(), 20))) > 1 for k in posts if k.parent)


def _mentions_in(block: LexborNode, base: str) -> Iterator[_Mention]:
    """A link says more exactly than its label which licence is meant, so links come first.

    A name within the label of another link, as in "Why I chose CC0", is no mention.
    """
    text, links, headlines = "", [], list[range]()
    for node in _inline_nodes(block):
        if node.tag == "-text":
            text += re.sub(r"\s+", " ", node.text_content or "")
        elif node.tag == "br" or node.tag in BLOCKS:
            text += "\n"
        elif node.tag == "a":
            given = node.attributes
            is_declared = "license" in (given.get("rel") or "").lower().split()
            licence = licences.licence_at(base, given.get("href") or "")
            if licence and (is_declared or licences.is_creative_commons(licence)):
                links.append((len(text), licence, is_declared))
            elif not is_declared and not licences.is_title(label := label_of(node)):
                headlines.append(range(len(text), len(text) + len(label) + 1))
    titles = [(at, k, False) for at, k in licences.titles_in(text) if k or not links]
    titles = [title for title in titles if not any(title[0] in each for each in headlines)]
    for at, licence, is_declared in [*links, *titles][:_MAX_MENTIONS]:
        before, after = text[max(0, at - _CONTEXT_CHARS) : at], text[at : at + _CONTEXT_CHARS]
        if licence or is_grant(before):
            yield _Mention(licence, before, after, is_declared)


def _inline_nodes(block: LexborNode) -> Iterable[LexborNode]:
    """The nodes of a block's own lines in order, without the content of the blocks within it."""
    pending, found = list(block.iter(include_text=True))[-_MAX_NODES:][::-1], list[LexborNode]()
    while pending and len(found) < 3 * _MAX_NODES:
        found.append(node := pending.pop())
        if node.tag not in BLOCKS and node.tag not in UNSEEN and node.tag != "code":
            pending += list(islice(node.iter(include_text=True), _MAX_NODES))[::-1]
    return found


def _subject(mention: _Mention, place: _Place, block: LexborNode) -> Subject | None:
    """What the licence is for; None if it is another work's, or is only being talked about."""
    before, after = _BAR.split(mention.before)[-1], _BAR.split(mention.after)[0]
    subject = subject_of(before)
    if subject is Subject.OTHER:
        return None
    if subject is None and not _is_bare_statement(mention, before, after, place, block):
        return None
    if place is _Place.FRAME:
        return Subject.POST if subject is Subject.POST else Subject.BLOG
    if subject and place is not _Place.NOTICE and not mention.is_declared:
        is_footer = place is _Place.UNMARKED and _COPYRIGHT.search(mention.before)
        return subject if is_footer or is_grant(before) else None
    return subject or Subject.CONTENT


def _is_bare_statement(
    mention: _Mention, before: str, after: str, place: _Place, block: LexborNode
) -> bool:
    """Whether a licence that is not said to be for anything is that of the page."""
    licence, line = mention.licence, mention.before + mention.after
    if not (licences.is_creative_commons(licence) or licences.is_unknown_terms(licence)):
        return False  # a licence for software, which a theme has brought along
    is_signed = place is not _Place.POST and _COPYRIGHT.search(before)
    if CREDIT.search(before + after if is_signed else line):
        return False
    if re.search(r"(?i)\b(?:for|für) (?:the |das |den )?(?:code|theme|design|fonts?)", after):
        return False
    if place is not _Place.POST and _is_credit(mention, before, after, block):
        return False
    if place in (_Place.FRAME, _Place.NOTICE):
        return True
    if _is_beside_picture(block) or len(line) > _MAX_NOTICE_CHARS:
        return False
    is_label = _ONLY_A_LABEL.fullmatch(mention.before) and len(mention.after) < 100
    if place is _Place.UNMARKED and (mention.is_declared or not line.strip()):
        return True
    if mention.is_declared:
        return bool(is_label) and not _ATTRIBUTION.search(after)
    is_granted = is_label and re.search(r"(?i)licen[sc]e|lizenz|许可", before)
    return bool(is_granted or (place is _Place.UNMARKED and _COPYRIGHT.search(mention.before)))


def _is_credit(mention: _Mention, before: str, after: str, block: LexborNode) -> bool:
    """Whether what stands around a licence, outside the post, ties it to another's work."""
    if _COPYRIGHT.search(sentence := before.rpartition(". ")[2]):
        return False
    if subject_of(_CLAUSE_END.split(after)[0]) is Subject.OTHER:
        return True  # "CC BY 4.0 theme by Ben"
    if block.tag == "li" and block.parent and _OTHERS_HEADING.search(_label_above(block.parent)):
        return True
    if _ONLY_A_LABEL.fullmatch(before):  # "Theme: Foo | CC BY 4.0"
        earlier = [part for part in _BAR.split(mention.before)[:-1] if part.strip()]
        lead = earlier[-1] if earlier else _BAR.split(_label_above(block))[-1]
        return subject_of(lead) is Subject.OTHER
    if _COPYRIGHT.search(before) and not _ATTRIBUTION.search(sentence):
        return False
    # "Moss Notes by Ada is licensed under" is how Creative Commons words a blog's own notice.
    is_sentence = re.search(r"(?i)licen[sc]ed|lizenziert|marked", sentence)
    return not is_sentence and bool(_ATTRIBUTION.search(sentence) or _is_beside_picture(block))


def _element_above(node: LexborNode) -> LexborNode | None:
    above = node.prev
    while above is not None and not above.is_element_node:
        above = above.prev
    return above


def _label_above(node: LexborNode) -> str:
    """The text of the element before it, if that is short enough to be a label."""
    label = label_of(above) if (above := _element_above(node)) else ""
    return label if len(label) <= _MAX_LABEL_CHARS else ""


def _is_beside_picture(block: LexborNode) -> bool:
    """Whether a picture, other than a licence's badge, is in the block or stands alone above it."""
    above = _element_above(block)
    holders = [block, above] if above is not None and not label_of(above) else [block]
    pictures = (k for each in holders for k in _inline_nodes(each) if k.tag == "img")
    sources = [k.attributes.get("src") or "" for k in (*pictures, *holders) if k.tag == "img"]
    return any(not re.search(r"creativecommons|licensebuttons|88x31|80x15", k) for k in sources)
