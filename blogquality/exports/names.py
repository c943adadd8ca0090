"""Names for files and folders, made from text from the web."""

import re
import unicodedata

_NAME_BYTES = 100
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")


def safe_name(text: str, keep: str = "", otherwise: str = "post") -> str:
    """Letters, digits and hyphens, in a form that no file system takes for another name."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in keep else " " for c in folded)
    name = "-".join(kept.split()).encode()[:_NAME_BYTES].decode(errors="ignore").strip("-.")
    return f"{otherwise}-{name}".strip("-") if not name or _DEVICE.match(name) else name
