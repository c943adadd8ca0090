"""URLs as people type them: without a scheme, in quotes, or with `feed:` in front."""

import re

from blogquality.extract import urls
from blogquality.utils.credentials import without_credentials

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.I)
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)+[a-z0-9-]{1,63}\.?|[0-9a-f:]*:[0-9a-f:.]+")
_WEB_URL = re.compile(r"https?://[^/\s]+(?:/[^\x00-\x1f]*)?", re.I)
_ONE_LABEL = re.compile(r"[a-z0-9_-]{1,63}")


def typed_url(text: str) -> str | None:
    """The URL that a person means by this text. A bare host name gets `http://`."""
    text = re.sub(r"^feed:(?://|(?=http))", "", text.strip("<>\"'"), flags=re.I)
    text = without_credentials(text)
    is_bare = not _SCHEME.match(text)
    written = "http://" + text.removeprefix("//") if is_bare else text
    is_mail = is_bare and "@" in text.partition("/")[0]
    if is_mail or not _WEB_URL.fullmatch(written) or " http" in written:
        return None
    url = urls.resolve("http://seed.invalid/", written)
    if url is None:
        return None
    host = urls.host_of(url)
    # Browsers read `42` as the address 0.0.0.42; in a list it is a stray number.
    if is_bare and re.fullmatch(r"[\d.]+", host) and not text.startswith(host):
        return None
    is_explicit = not is_bare or host == "localhost" or bool(re.match(r"[^/]+:\d", text))
    return url if _HOST.fullmatch(host) or (is_explicit and _ONE_LABEL.fullmatch(host)) else None
