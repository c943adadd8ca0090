"""Sanitize an archived page: take its code out, and turn its URLs toward the archive.

The sandbox in which it is served keeps it harmless. This is for what a sandbox lets by, such as a
preconnect or a link to the live web, and for making the page work at all.
"""

from collections.abc import Callable, Container

from selectolax.lexbor import LexborHTMLParser, LexborNode

from blogquality.extract.html.assets import candidates_of, shown_source
from blogquality.extract.html.limits import DEFAULT_LIMITS
from blogquality.extract.html.page import Page, parse_html
from blogquality.extract.html.styles import with_addresses

UrlRewriter = Callable[[str], str]
_REMOVED = (
    "script, iframe, frame, frameset, object, embed, applet, base, template, portal, fencedframe, "
    "meta[http-equiv], meta[charset], meta[name=referrer], source:not(picture > source), track, "
    "set, animate, foreignObject, annotation-xml, mglyph, malignmark, xmp, noembed, noframes, "
    "plaintext, svg style, math style, link:not([rel=stylesheet])"
)
_DROPPED = frozenset(
    "srcset ping action formaction xlink:href poster background download target".split()
)


def sanitize(
    page: Page,
    link: UrlRewriter,
    asset: UrlRewriter,
    saved: Container[str] = (),
    *,
    styled: bool = True,
) -> str:
    """A page's HTML made safe. `link` and `asset` give the app's own URL for an absolute one.

    A `srcset` keeps only the candidates that are `saved`, since a browser tries no second one.
    Unless it is `styled`, the page loses its styles, and so whatever hid its text.
    """

    def embedded(href: str) -> str:
        url = page.resolve(href)
        return asset(url) if url else href if href.startswith("data:") else "data:,"

    tree = page.new_tree()
    for sheet in tree.css("link[rel~=stylesheet i]:not([rel~=alternate i])"):
        sheet.attrs["rel"] = "stylesheet"
        if sheet.attributes.get("media") == "print" and "onload" in sheet.attributes:
            del sheet.attrs["media"]  # which its script would have done
    _strip(tree)
    if not styled:
        _unstyle(tree)
    for node in tree.css("*"):
        given = node.attributes
        candidates = candidates_of(given) if node.tag in ("img", "source") else []
        _rewrite(node, page, link, embedded)
        if kept := [f"{embedded(k)} {size}" for k, size in candidates if page.resolve(k) in saved]:
            node.attrs["srcset"] = ", ".join(kept)
            if page.resolve(shown_source(given)) not in saved:
                node.attrs["src"] = ""  # or it would count as the candidate for 1x
    # Markup can be written so that it parses differently the second time.
    html = (tree.html or "").replace("<noscript", "<span").replace("</noscript", "</span")
    again = parse_html(html, DEFAULT_LIMITS)
    _strip(again)
    for anchor in again.css("a[href], area[href]"):
        if not (anchor.attributes["href"] or "#").startswith(
            ("#", link("").partition("?")[0] + "?")
        ):
            del anchor.attrs["href"]
    return again.html or ""


def _unstyle(tree: LexborHTMLParser) -> None:
    for node in tree.css("style, link, svg, img, button, input, select"):
        node.decompose(recursive=False)
    for name in ("style", "hidden"):
        for node in tree.css(f"[{name}]"):
            del node.attrs[name]


def _strip(tree: LexborHTMLParser) -> None:
    for node in tree.css(_REMOVED):
        node.decompose(recursive=False)


def _rewrite(node: LexborNode, page: Page, link: UrlRewriter, embedded: UrlRewriter) -> None:
    given = node.attributes
    for name in given:
        if name.startswith("on") or name in _DROPPED or name in ("integrity", "crossorigin"):
            del node.attrs[name]
    href = (given.get("href") or "").strip()
    if (
        node.tag in ("a", "area")
        and not href.startswith("#")
        and (url := href and page.resolve(href))
    ):
        fragment = "#" + href.partition("#")[2] if "#" in href else ""
        if fragment and url == page.url:
            node.attrs["href"] = fragment
        else:
            node.attrs["href"], node.attrs["target"] = link(url + fragment), "_top"
    elif href and not href.startswith("#"):
        node.attrs["href"] = embedded(href)
    if source := shown_source(given):
        node.attrs["src"] = embedded(source)
    if style := given.get("style"):
        node.attrs["style"] = with_addresses(style, embedded)
    if node.tag == "style" and node.first_child:
        node.first_child.replace_with(with_addresses(node.text(), embedded))
