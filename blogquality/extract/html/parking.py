"""Recognise a domain that is parked or for sale."""

import re

from blogquality.extract.hosts import HostLists
from blogquality.extract.html.embeds import embedded_urls
from blogquality.extract.html.page import Page

_FOR_SALE = re.compile(
    r"(?:this|the) domain(?: name)?(?: \S+)? (?:is|may be) (?:for sale|parked)|buy this domain"
    r"|domain (?:has )?expired|diese domain (?:steht zum verkauf|kaufen|ist geparkt)"
    r"|домен (?:прода[её]тся|припаркован)|این دامنه (?:برای|به) فروش|域名(?:正在)?(?:出售|转让)"
)
_MAX_WORDS = 300


def parking_signs(page: Page, hosts: HostLists) -> list[str]:
    """The signs that a page is a parked domain's, each described.

    A page with much text has none: a post may well tell of a domain that was for sale.
    """
    if len(page.text) > 20 * _MAX_WORDS or len(page.words) > _MAX_WORDS:
        return []
    loaded = [page.url.partition("//")[2], *(url for _, url in embedded_urls(page))]
    signs = [
        f"uses {entry}" for url in loaded for kind, entry in hosts.matches(url) if kind == "parking"
    ]
    unlinked = (
        block.text for block in page.blocks if block.zone != "content" and block.prose_chars
    )
    if offer := _FOR_SALE.search(" ".join((page.title or "", *unlinked)).lower()):
        signs.append(f'says "{offer[0]}"')
    return signs
