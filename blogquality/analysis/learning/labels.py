"""What the names of labels say: which class is the wanted one."""

import re
from collections.abc import Mapping

_USUALLY_POSITIVE = "good curated top high quality spam positive yes true 1".split()
_WANTED = re.compile(
    r"good|great|best|curated|top|high|quality|keep|kept|accept(?:ed)?|approved?|included?|liked?"
    r"|favou?rites?|pass|ok|ham|human|gut|ja"
)
_UNWANTED = re.compile(
    r"bad|poor|low|worst|reject(?:ed)?|declined?|excluded?|drop(?:ped)?|removed?|discard(?:ed)?|skip"
    r"|disliked?|fail|junk|trash|spam|machine|random|sample|other|no|false|0|negative|schlecht|nein"
    r"|(?:not|non)[ _-]?\w+"
)


def leaning_of(label: str) -> int:
    """1 for a label that praises, -1 for one that does not, and 0 if it does not say."""
    name = label.strip().lower()
    return 1 if _WANTED.fullmatch(name) else -1 if _UNWANTED.fullmatch(name) else 0


def likely_positive(counts: Mapping[str, int]) -> str:
    """The class with a usual name such as `good` or `spam`; else the rarest of the best named."""
    usual = (name for word in _USUALLY_POSITIVE for name in counts if name.lower() == word)
    return next(usual, None) or min(counts, key=lambda name: (-leaning_of(name), counts[name]))
