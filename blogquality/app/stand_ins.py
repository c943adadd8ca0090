"""Put plain links in place of the parts of an archived page that would leave a blank.

Those are embedded players, which may not load, and empty links that only a style sheet made usable.
"""

import mimetypes
import re
from collections.abc import Container
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from blogquality.extract import urls
from blogquality.extract.html.assets import shown_source
from blogquality.extract.html.page import Page, inside

STAND_IN_STYLE = (
    "<style>a.blogquality-embed { all: revert; display: block !important; box-sizing: border-box; "
    "max-width: 40em; margin: .5em auto; padding: 1.5em 1em; border: 1px dashed #888; "
    "border-radius: 8px; background: #f3f3f0 !important; color: #0b6e69 !important; "
    "font: 15px/1.4 system-ui, sans-serif; text-align: center; overflow-wrap: anywhere; "
    "direction: ltr } "
    # A wrapper keeps room for its player with padding, on itself or on a pseudo-element.
    ":is(div, p, span, figure):has(> .blogquality-embed:only-child) { height: auto !important; "
    "padding-block: 0 !important; aspect-ratio: auto !important } "
    ":has(> .blogquality-embed:only-child)::before { padding-block: 0 !important }</style>"
)
_YOUTUBE, _VIMEO = "https://www.youtube.com/watch?v={}", "https://vimeo.com/{}"
_PAGE_OF_PLAYER = {
    r"(?:www\.)?youtube(?:-nocookie)?\.com/(?:embed|v)/(?!videoseries)([\w-]+)": _YOUTUBE,
    r"player\.vimeo\.com/video/(\d++)(?!.*[?&]h=)": _VIMEO,  # with `h` it is unlisted
}
_PAGE_OF_TAG = {
    "lite-youtube": _YOUTUBE,
    "amp-youtube": _YOUTUBE,
    "lite-vimeo": _VIMEO,
    "amp-vimeo": _VIMEO,
}
_PLAYERS = [*"iframe video audio object embed amp-iframe amp-video".split(), *_PAGE_OF_TAG]
_HIDING = re.compile(r"display:\s*none|visibility:\s*hidden", re.I)
_OF_VIDEO = re.compile(r"video|youtube|vimeo|dailymotion|bilibili|youku", re.I)
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_CARD_DEPTH = 3
"""How many elements up from an empty link its heading is sought."""
_CARD_ELEMENTS = 200


def with_stand_ins(
    page: Page, saved: Container[str], *, lacks_style: bool, is_bare: bool, is_text: bool
) -> Page:
    """The page with links for its players, and with something to click for its empty links.

    `saved` has the URLs of its archived assets. If it `lacks_style`, even in part, a post's heading
    takes on the empty link beside it. If it `is_bare` of all style, other empty links get a name.
    If it `is_text`, a link that has only a picture counts as empty.
    """
    tree = page.new_tree()
    has_changed = _replace_players(tree, page, saved)
    links = tree.css("a[href]") if lacks_style else []
    usable = {page.resolve(k.attributes.get("href") or "") for k in links if k.text().strip()}
    for link in links:
        href = (link.attributes.get("href") or "#").strip()
        url = None if href.startswith("#") else page.resolve(href)
        if not url or url == page.url or not _is_empty(link, page, saved, is_text=is_text):
            continue
        if _may_be_post(url, page) and (heading := _heading_for(link)):
            anchor = _link(tree, href, "")
            for child in list(heading.iter(include_text=True)):
                anchor.insert_child(child)
                child.decompose()
            heading.insert_child(anchor)
            has_changed = True
        elif is_bare and url not in usable:
            link.insert_child(f" {_name_of(link) or url.partition('://')[2].removesuffix('/')} ")
            has_changed = True
    if not has_changed:
        return page
    return Page(page.url, (tree.html or "").encode(errors="replace"), "text/html; charset=utf-8")


def _link(tree: LexborHTMLParser, href: str, text: str) -> LexborNode:
    anchor = tree.create_node("a")
    anchor.attrs["href"] = href
    anchor.insert_child(text)
    return anchor


def _replace_players(tree: LexborHTMLParser, page: Page, saved: Container[str]) -> bool:
    """A film or a sound that was archived stays, and gets controls. Tells if there was any."""
    players, seen = tree.css(", ".join(_PLAYERS)), set[str]()
    # One within another is its fallback.
    inner = {node.mem_id for node in tree.css(inside(_PLAYERS, "*"))} if players else set()
    for player in [node for node in players if node.mem_id not in inner]:
        sources = [url for url in map(page.resolve, _sources(player)) if url and url != page.url]
        held = next((url for url in sources if url in saved), None)
        if held and player.tag in ("video", "audio"):
            own = tree.create_node(player.tag)
            for name in ("width", "height", "class", "style"):
                if value := player.attributes.get(name):
                    own.attrs[name] = value
            own.attrs["src"], own.attrs["controls"] = held, ""
            player.replace_with(own)
        elif sources and not _is_hidden(player) and sources[0] not in seen:
            seen.add(sources[0])  # a lazy loader repeats it in a <noscript>
            anchor = _link(tree, _page_of(sources[0]), _caption(player, sources[0]))
            anchor.attrs["class"] = "blogquality-embed"
            player.replace_with(anchor)
    return bool(players)


def _sources(player: LexborNode) -> list[str]:
    given = player.attributes
    if (template := _PAGE_OF_TAG.get(player.tag or "")) and (
        name := given.get("videoid") or given.get("data-videoid")
    ):
        return [template.format(name)]
    written = [shown_source(node.attributes) for node in (player, *player.css("source, embed"))]
    written += [given.get("data") or ""]
    written += [k.attributes.get("value") or "" for k in player.css("param[name=movie i]")]
    return [url for url in written if url.strip()]


def _is_hidden(player: LexborNode) -> bool:
    """As a tracker is. A player that is hidden until a script has loaded it has a size."""
    given = player.attributes
    sizes = {(given.get(name) or "").removesuffix("px") for name in ("width", "height")}
    is_unseen = "hidden" in given or bool(_HIDING.search(given.get("style") or ""))
    return bool(sizes & {"0", "1"}) or (is_unseen and sizes == {""} and player.tag == "iframe")


def _page_of(player_url: str) -> str:
    """Where a person would watch it, since some players work only inside another page."""
    for pattern, template in _PAGE_OF_PLAYER.items():
        if found := re.match(pattern, player_url.partition("://")[2]):
            return template.format(found[1])
    return player_url


def _caption(player: LexborNode, url: str) -> str:
    is_video = _OF_VIDEO.search(f"{player.tag} {url.partition('?')[0]}")
    kind = "audio" if player.tag == "audio" else "video" if is_video else "content"
    title = (player.attributes.get("title") or "").strip()
    return f"Embedded {kind} from {urls.host_of(url).removeprefix('www.')}{title and ': '}{title}"


def _is_empty(link: LexborNode, page: Page, saved: Container[str], *, is_text: bool) -> bool:
    def is_seen(picture: LexborNode) -> bool:
        url = page.resolve(shown_source(picture.attributes))
        return url is None or url in saved or bool(picture.attributes.get("alt"))

    if link.text().strip():
        return False
    return is_text or not (link.css_first("svg") or any(map(is_seen, link.css("img"))))


def _may_be_post(url: str, page: Page) -> bool:
    is_image = (mimetypes.guess_type(url)[0] or "").startswith("image/")
    return urls.site_of(url) == urls.site_of(page.url) and not is_image


def _heading_for(link: LexborNode) -> LexborNode | None:
    """The heading of the card that a link is stretched over, unless it has a link already."""
    card = link.parent
    for _ in range(_CARD_DEPTH):
        if card is None or card.tag in ("body", "main", "nav"):
            return None
        if next(islice(card.traverse(), _CARD_ELEMENTS, None), None):
            return None
        if headings := card.css(_HEADINGS):
            heading, name = headings[0], _name_of(link)
            title = " ".join(heading.text().split())
            # An icon, as for a feed or the next post, has something inside or a name of its own.
            is_plain = not name and len(headings) == 1 and not link.css_first("i, svg")
            is_free = title and not heading.css_first("a[href]")
            return heading if is_free and (is_plain or title in name) else None
        card = card.parent
    return None


def _name_of(link: LexborNode) -> str:
    """What a screen reader would call it."""
    names = [link.attributes.get(name) for name in ("aria-label", "title")]
    names += [image.attributes.get("alt") for image in link.css("img")]
    return " ".join(next(filter(None, names), "").split())
