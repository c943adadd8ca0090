"""What the names of labels say: which class is the wanted one, and which turn a blog down."""

import re
from collections.abc import Mapping
from functools import lru_cache

_USUALLY_POSITIVE = "good curated top high quality spam positive yes true 1".split()
_WANTED = re.compile(
    r"good|great|best|curated|top|high|quality|keep|kept|accept(?:ed)?|approved?|included?|liked?"
    r"|favou?rites?|pass|ok|ham|human|legit|relevant|interesting|notable|gut|ja"
)
_REJECTING = re.compile(
    r"bad|poor|low|worst|reject(?:ed)?|declined?|excluded?|drop(?:ped)?|removed?|discard(?:ed)?|skip"
    r"|disliked?|fail|junk|trash|(?:\w+ )?spam|spammy|splog|scam|slop|machine|no|nope|deleted?"
    r"|block(?:ed)?|ban(?:ned)?|boring|irrelevant|off ?topic|schlecht|nein"
)
_SPAM = re.compile(r"\b(?:spam(?:my|mer)?|splog|scam)s?\b")
# The other class of an experiment. Such a name passes no verdict on a blog.
_BASELINE = re.compile(r"random|sample|other|false|0|negative|non ?\w+|not \w.*")
_UNDECIDED = re.compile(r"maybe|perhaps|unsure|not sure|undecided|unknown|later|todo|\?+")
_NEGATION = re.compile(r"(?:not|non|no|un) ?")


def _plain(label: str) -> str:
    """Such as `low` for `Low_quality`."""
    name = " ".join(re.split(r"[\s_-]+", label.casefold())).strip(" .!")
    return re.sub(r"(?<!^not)(?<!^no) (?:quality|blogs?)$", "", name)


def _verdict_of(name: str) -> int:
    """1 for a name that accepts a blog, -1 for one that rejects it, and 0 for any other."""
    if (negation := _NEGATION.match(name)) and (opposite := _verdict_of(name[negation.end() :])):
        return -opposite
    return 1 if _WANTED.fullmatch(name) else -1 if _REJECTING.fullmatch(name) else 0


def leaning_of(label: str) -> int:
    """1 for a label that praises, -1 for one that does not, and 0 if it does not say."""
    name = _plain(label)
    return _verdict_of(name) or (-1 if _BASELINE.fullmatch(name) and not is_undecided(name) else 0)


def calls_spam(label: str) -> bool:
    """Whether a label says that a blog is spam, as `SEO spam` does, and `not spam` does not."""
    name = _plain(label)
    return bool(_SPAM.search(name)) and not re.search(r"\b(?:not|non|no|anti) ", name)


def is_undecided(label: str) -> bool:
    """Whether a label, such as `maybe`, puts the decision off."""
    return bool(_UNDECIDED.fullmatch(_plain(label)))


def likely_positive(counts: Mapping[str, int]) -> str:
    """The class with a usual name such as `good` or `spam`; else the rarest of the best named.

    Beside a curator's word of praise, such as `keep`, `spam` is the unwanted class. Beside `ham`,
    `nonspam` or a neutral name, it is what a spam filter looks for.
    """
    is_curated = any(_WANTED.fullmatch(_plain(name)) and _plain(name) != "ham" for name in counts)
    words = [word for word in _USUALLY_POSITIVE if not (is_curated and word == "spam")]
    usual = (name for word in words for name in counts if name.lower() == word)
    return next(usual, None) or min(counts, key=lambda name: (-leaning_of(name), counts[name]))


def likely_good(counts: Mapping[str, int]) -> str:
    """The likely positive class among the best named, so never `spam` if there is a better one."""
    best = max(map(leaning_of, counts))
    return likely_positive({name: n for name, n in counts.items() if leaning_of(name) == best})


@lru_cache
def rejects(label: str, good: str | None = None) -> bool:
    """Whether a label turns a blog down, as `bad` and `spam` do, but not `random` or `maybe`.

    Once the user has chosen the `good` label, a name that says nothing, such as `chaff`, does too.
    """
    if leaning_of(label) or is_undecided(label):
        return _verdict_of(_plain(label)) < 0
    return good is not None and leaning_of(good) >= 0 and _plain(label) != _plain(good)
