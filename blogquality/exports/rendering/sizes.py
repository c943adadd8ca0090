"""Tell from their URLs which files are one picture in several sizes."""

import re
from urllib.parse import unquote

_ENDING = r"\.(?:jpe?g|png|gif|webp|avif)"
_SIZE_PARAMETER = r"(?:w|h|width|height|resize|fit|ssl|quality|strip|format)=[^&]*"
_SIZE = re.compile(
    rf"-(?:\d{{2,4}}x\d{{2,4}}|scaled)(?={_ENDING}(?:\?|$))|/size/w\d+(?:h\d+)?(?=/)|^i\d\.wp\.com/"
    rf"|(?P<ending>{_ENDING})(?:(?:[?&]{_SIZE_PARAMETER})+|/v1/fi(?:ll|t)/w_.*)$",
    re.I,
)
_GOOGLES_HOST = re.compile(r"[^/]*\.(?:bp\.blogspot|googleusercontent)\.com/")
_GOOGLES_SIZE = re.compile(r"/[sw]\d+(?:-\w+)*(?=/[^/]+$)|=[sw]\d+(?:-\w+)*$")
_FULL_SIZE = 100_000


def unsized(key: str) -> tuple[str, int]:
    """Given a URL's identity: what all spellings and sizes of it share, and about its width."""
    key = unquote(key)
    size = _GOOGLES_SIZE if _GOOGLES_HOST.match(key) else _SIZE
    marks = " ".join(found[0] for found in size.finditer(key))
    width = re.search(r"\d{2,5}", marks)
    shared = size.sub(lambda found: found.groupdict().get("ending") or "", key)
    return shared, int(width[0]) if width else _FULL_SIZE
