"""What a page's JSON-LD says of its post, in the vocabulary of schema.org."""

import json
import re
from typing import Any

from blogquality.extract.feeds.fields import plain_text
from blogquality.extract.html.page import Page

Thing = dict[str, Any]
_POST_TYPES = re.compile(r"Article|Posting|Report")
_PAGE_TYPES = re.compile(r"Page|Recipe|Review|Episode|HowTo|CreativeWork")
_SITE_TYPES = re.compile(r"WebSite|^Blog$")
_MAX_SCRIPTS, _MAX_THINGS, _MAX_CHARS = 20, 500, 1_000_000


class LinkedData:
    """The things that a page describes. Comments and listed posts lie deeper, and are left out."""

    def __init__(self, page: Page) -> None:
        self._things = _things(page)
        self._by_id = {
            thing["@id"]: thing
            for thing in self._things
            if isinstance(thing.get("@id"), str) and "name" in thing
        }
        self._own = [*self._typed(_POST_TYPES)[:2], *self._typed(_PAGE_TYPES)]

    def _typed(self, types: re.Pattern[str]) -> list[Thing]:
        return [
            thing
            for thing in self._things
            if types.search(" ".join(self._names(thing.get("@type"))))
        ]

    def values(self, name: str) -> list[str]:
        """A property of the post, or else of its page. A person or a firm is given by its name."""
        return next(filter(None, (self._names(thing.get(name)) for thing in self._own)), [])

    def raw(self, name: str) -> object:
        """A property of the post as the JSON has it, or None."""
        return next(filter(None, (thing.get(name) for thing in self._own)), None)

    def people(self, name: str) -> list[str]:
        """Those of a property's values that are said to be persons."""
        given = [each for thing in self._own for each in _listed(thing.get(name))[:_MAX_THINGS]]
        things = (self._by_id.get(str(k.get("@id")), k) for k in given if isinstance(k, dict))
        return self._names([each for each in things if "Person" in _listed(each.get("@type"))])

    @property
    def site_names(self) -> list[str]:
        return [*self._names(self._typed(_SITE_TYPES)), *self.values("publisher")]

    @property
    def licences(self) -> list[str]:
        """The URLs or names of the post's licences."""
        return _licences_of(self._own)

    @property
    def site_licences(self) -> list[str]:
        return _licences_of(self._typed(_SITE_TYPES))

    def _names(self, value: object) -> list[str]:
        found = []
        for each in _listed(value)[:_MAX_THINGS]:
            if isinstance(each, dict):
                each = each.get("name") or self._by_id.get(str(each.get("@id")), {}).get("name")
            if isinstance(each, str) and (text := plain_text(each, is_html=True)):
                found.append(text)
        return found


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _licences_of(things: list[Thing]) -> list[str]:
    given = (each for thing in things for each in _listed(thing.get("license"))[:_MAX_THINGS])
    named = (
        k.get("url") or k.get("@id") or k.get("name") if isinstance(k, dict) else k for k in given
    )
    return [each for each in named if isinstance(each, str)]


def _things(page: Page) -> list[Thing]:
    found = []
    for script in page.css('script[type="application/ld+json" i]')[:_MAX_SCRIPTS]:
        text = script.text()[:_MAX_CHARS]
        start = re.search(r"[{]|\[\s*[{]", text)  # some are wrapped in CDATA or a comment
        try:
            data, _ = json.JSONDecoder(strict=False).raw_decode(text, start.start() if start else 0)
        except (ValueError, RecursionError):
            continue
        for thing in _listed(data):
            if isinstance(thing, dict):
                found += [thing, *_listed(thing.get("@graph")), *_listed(thing.get("mainEntity"))]
    return [thing for thing in found if isinstance(thing, dict)][:_MAX_THINGS]
