"""Name a licence, given its URL or its title, and choose among licences that conflict."""

import re
from collections.abc import Iterable, Iterator
from html import unescape

from blogquality.extract import urls

WITHHELD = ""
"""The licence of a work whose statements grant nothing, or contradict each other.

Unlike None, which means that nothing is stated, it keeps a post from taking its blog's licence.
"""
_MAX_URL_CHARS, _MAX_TEXT_CHARS = 500, 2_000
_CONDITIONS = {
    "nc": r"\bnc\b|non[- ]?commercial|nicht[- ]?kommerziell|非商[业業]性?(?:使用)?",
    "nd": r"\bnd\b|no[- ]?deriv(?:ative)?s?(?: works)?|keine ?bearbeitung(?:en)?"
    r"|禁止演绎|禁止改作",
    "sa": r"\bsa\b|share[- ]?alike|weitergabe unter gleichen bedingungen|相同方式(?:共享|分享)",
}
_VERSIONS = ("1.0", "2.0", "2.5", "3.0", "4.0")
_SPDX_PORTS = frozenset(
    "BY-2.5-AU BY-3.0-AT BY-3.0-AU BY-3.0-DE BY-3.0-IGO BY-3.0-NL BY-3.0-US BY-NC-3.0-DE "
    "BY-NC-ND-3.0-DE BY-NC-ND-3.0-IGO BY-NC-SA-2.0-DE BY-NC-SA-2.0-FR BY-NC-SA-2.0-UK "
    "BY-NC-SA-3.0-DE BY-NC-SA-3.0-IGO BY-ND-3.0-DE BY-SA-2.0-UK BY-SA-2.1-JP BY-SA-3.0-AT "
    "BY-SA-3.0-DE BY-SA-3.0-IGO".split()
)
"""The national versions that have an SPDX id. Any other is named by its URL."""
_COUNTRIES = {"deutschland": "de", "germany": "de", "united states": "us", "中国大陆": "cn"}
_CC_URL = re.compile(
    r"https?://(?:www\.)?creativecommons\.org/licenses/(by(?:-(?:nc|nd|sa)){0,2})"
    r"/(\d\.\d)(?:/([a-z]{2}|igo|scotland)(?![\w.]))?",
    re.I,
)
_CC_TITLE = re.compile(
    r"(?<![a-z])(?:cc[- ]?by|by(?=-(?:nc|nd|sa))"
    r"|(?:creative[- ]commons|cc|知识共享)[- :(\"“]{0,3}(?:licen[sc]e[- :(]{1,3})?"
    r"(?:attribution|namensnennung|署名|by))"
    rf"(?P<conditions>(?:[- ,–]{{0,3}}(?:{'|'.join(_CONDITIONS.values())})){{0,3}})(?![a-z])"
    r"(?:[- ]{0,2}(?:licen[sc]e,? )?(?:v|version )?(?P<version>[1-4]\.[015])"
    rf"(?:[- ](?P<port>(?-i:(?!CC|BY)[A-Z]{{2}}|IGO)(?![a-z])|{'|'.join(_COUNTRIES)}))?)?"
    r"|(?<![\w#-])(?P<zero>(?-i:CC0))(?!\w)",
    re.I,
)
_OTHER_URLS = {
    r"creativecommons\.org/(?:publicdomain|licenses)/zero/": "CC0-1.0",
    r"creativecommons\.org/publicdomain/mark/": "CC-PDM-1.0",
    r"creativecommons\.org/licenses/publicdomain": "CC-PDDC",
    r"creativecommons\.org/licenses/sa/1\.0": "CC-SA-1.0",
    r"(?:opensource\.org|spdx\.org|choosealicense\.com)/licenses?/mit(?:-license)?(?![\w-])": "MIT",
    r"(?:apache|opensource|spdx)\.org/licenses?/(?:license|apache)-2[.-]0": "Apache-2.0",
    r"unlicense\.org": "Unlicense",
    r"wtfpl\.net": "WTFPL",
}
_OTHER_URL = re.compile(rf"https?://(?:www\.)?(?:{'|'.join(f'({k})' for k in _OTHER_URLS)})", re.I)
_URL_IN_TEXT = re.compile(r"https?://[^\s\"'<>)]+")
_UNSPECIFIED = "purl.org/atompub/license"  # RFC 4946, 2.2
ALL_RIGHTS_RESERVED = re.compile(r"all rights reserved|alle rechte vorbehalten|禁止转载", re.I)


def known_licence_at(url: str) -> str | None:
    """The SPDX id of a well-known licence's URL, or the usual URL of a CC licence without one."""
    if found := _CC_URL.match(url):
        return _creative_commons(found[1], found[2], found[3])
    found = _OTHER_URL.match(url)
    return list(_OTHER_URLS.values())[found.lastindex - 1] if found and found.lastindex else None


def licence_at(base: str, href: str) -> str | None:
    """The licence that a link declares: its SPDX id, or else the URL of the terms."""
    href = href.strip()
    url = urls.resolve(base, href) if href[:1] not in ("", "#") else None
    if not url or len(url) > _MAX_URL_CHARS:
        return None
    if _UNSPECIFIED in url:
        return WITHHELD
    is_front_page = urls.site_of(url) == "creativecommons.org" and urls.path_of(url).count("/") < 3
    return known_licence_at(url) or (None if is_front_page else url)


def titles_in(text: str) -> Iterator[tuple[int, str]]:
    """Where a text names a CC licence, and which. A title without a version names none."""
    for found in _CC_TITLE.finditer(text):
        if found["zero"]:
            yield found.start(), "CC0-1.0"
        elif found["version"]:
            port = _COUNTRIES.get((found["port"] or "").lower(), found["port"])
            yield found.start(), _creative_commons(found["conditions"], found["version"], port)
        else:
            yield found.start(), WITHHELD


def is_title(text: str) -> bool:
    """Whether a text is the name of a CC licence and no more."""
    rest = re.sub(r"(?i)international|unported|licen[sc]e|\W", "", _CC_TITLE.sub("", text))
    return bool(text) and not rest


def licence_in(text: str) -> str | None:
    """The licence in a field that is meant for one, such as a feed's `rights`. It may be HTML."""
    text = unescape(text[:_MAX_TEXT_CHARS]).replace("\xa0", " ")
    linked = map(known_licence_at, _URL_IN_TEXT.findall(text))
    named = [*filter(None, linked), *(licence for _, licence in titles_in(text) if licence)]
    if not named and _URL_IN_TEXT.fullmatch(text.strip()):
        return licence_at(text.strip(), text)
    if not named and text.strip() in _OTHER_URLS.values():
        return text.strip()
    return strictest(named) if named else WITHHELD if ALL_RIGHTS_RESERVED.search(text) else None


def licence_of_fields(base: str, links: Iterable[str | None], rights: Iterable[str]) -> str | None:
    """What a feed or an entry states in its links to licences, or else in its texts on rights."""
    linked = strictest(licence_at(base, href or "") for href in links)
    return strictest(map(licence_in, rights)) if linked is None else linked


def strictest(licences: Iterable[str | None]) -> str | None:
    """The one that has all the conditions of the others, the first of equals; or else WITHHELD.

    A link to a site's own terms gives way to a licence that is known by name.
    """
    stated = list(dict.fromkeys(each for each in licences if each is not None))
    stated = [each for each in stated if not is_unknown_terms(each)] or stated
    if len(stated) < 2 or WITHHELD in stated:
        return WITHHELD if WITHHELD in stated else next(iter(stated), None)
    conditions = {each: _conditions_of(each) for each in stated}
    needed = set[str]().union(*conditions.values())
    return next((each for each in stated if conditions[each] == needed), WITHHELD)


def is_unknown_terms(licence: str) -> bool:
    return licence.startswith("http") and not _CC_URL.match(licence)


def is_creative_commons(licence: str) -> bool:
    return licence.startswith("CC") or bool(_CC_URL.match(licence))


def _conditions_of(licence: str) -> set[str]:
    if not is_creative_commons(licence):
        return {licence}
    found = set(re.findall(r"\b(?:by|nc|nd|sa)\b", licence.lower()))
    return found | {"sa"} if "nd" in found else found  # what forbids changes forbids more


def _creative_commons(conditions: str, version: str, port: str | None) -> str:
    codes = [code for code, words in _CONDITIONS.items() if re.search(words, conditions, re.I)]
    if "nd" in codes and "sa" in codes:
        return WITHHELD
    kind, port = "-".join(["by", *codes]), None if version == "4.0" else port  # it has no ports
    name = "-".join(filter(None, (kind, version, port))).upper()
    if name in _SPDX_PORTS or (not port and version in _VERSIONS):
        return f"CC-{name}"
    path = "/".join(filter(None, (kind, version, port))).lower()
    return f"https://creativecommons.org/licenses/{path}/"
