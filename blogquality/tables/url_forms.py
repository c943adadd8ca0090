"""Write a new URL in the form in which a list's keeper wrote the old one."""

import re
from itertools import product

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.tables.seed_files import looks_like_url
from blogquality.utils.credentials import without_credentials

_PLAIN_URL = re.compile(r"(https?://)([^/]+)(/[!#-;=?-~]*)")  # ASCII less spaces, `"`, `<` and `>`
_FORM = re.compile(
    r"""([<"']*)((?:feed:)?(?:\w+:)?//|)([^/?#]*?)([/?#].*?|)([>"']*)""", re.I | re.S
)


class EditRefused(UserError):
    """One change to a list cannot be made safely. The others still can."""


def in_form_of(old: str, new: str) -> str:
    """The absolute URL `new`, spelt like `old` as far as that means the same URL.

    A password in `old` is kept, and is never handed to another host.
    """
    url = typed_url(new) if re.match(r"https?://", new, re.I) else None
    parts = _PLAIN_URL.fullmatch(url or "")
    if not url or not parts or typed_url(url) != url or new != new.strip("<>\"'"):
        raise EditRefused("the new URL is not one that a list can hold; change it by hand")
    shown = without_credentials(old)
    form = _FORM.fullmatch(shown)
    assert form  # it fits any text
    opening, *own, closing = form.groups()
    if not opening:
        closing = ""
    rest = "" if parts[3] == "/" and not own[2].endswith("/") else parts[3]
    password = old[form.end(2) :][: len(old) - len(shown)]
    if password and not _may_have_password(url, typed_url(shown), password):
        raise EditRefused("the URL has a password; change it by hand")
    for scheme, host in product((own[0], parts[1]), (own[1], parts[2])):
        text = scheme + host + rest
        # A bare host is tried with either scheme, but a password should go by the safer.
        meant = text if scheme or password else parts[1] + text
        if typed_url(meant) == url and (scheme or _can_be_bare(text, shown)):
            return opening + scheme + password + host + rest + closing
    raise EditRefused("the new URL is not one that a list can hold; change it by hand")


def _can_be_bare(text: str, old: str) -> bool:
    """A spreadsheet takes a cell that starts with `-` for a formula."""
    is_as_clear = looks_like_url(text) or not looks_like_url(old)
    return text[0].isalnum() and is_as_clear and typed_url(text) is not None


def _may_have_password(url: str, old_url: str | None, password: str) -> bool:
    if old_url is None or not password.endswith("@") or "\ufffd" in password:
        return False
    origin = urls.origin_of(old_url)
    return urls.origin_of(url) in (origin, origin.replace("http:", "https:", 1))
