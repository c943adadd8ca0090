"""Tell an edit of a post from a part of it, and from other writing, by what the two texts are."""

from datetime import timedelta
from enum import Enum, auto

from blogquality.posts.post import Post
from blogquality.posts.sketch import Sketch, words_in

_PARTIAL = ("teaser", "summary", "protected")
_CAPTION_WORDS, _NOTICE_WORDS, WALL_WORDS = 12, 25, 150
"""A text under these lengths may be a mere caption, a notice, or all that a wall says."""
_SAME_SUBJECT = 0.3
"""Of the shorter text's terms."""


class Relation(Enum):
    """What a later text is to a saved one."""

    EDIT = auto()
    """The same writing: changed, shortened by its author, or more complete."""
    PART = auto()
    """Less of the same post: a teaser, a summary, a wall under its title, a broken page."""
    OTHER = auto()


def relation(later: Post, new: Sketch, saved: Post, old: Sketch) -> Relation:
    """`new` and `old` are the sketches of the two posts' texts, which are not read themselves."""
    has_title, has_day = has_same_title(later, saved), has_same_day(later, saved)
    is_untitled = not (later.title or saved.title)
    is_undated = not (later.published_at and saved.published_at)
    has_heading = (has_title and (has_day or is_undated)) or (is_untitled and has_day)
    shares_text = _shares_text(new, old, 0.2 if has_title else 0.35 if has_day else 0.5)
    shares_images = new.images.overlap(old.images) >= 0.5

    if (shares_text or has_title) and _is_less(later, new, saved, old):
        return Relation.PART
    if saved.completeness == "summary" and (has_title or has_day):
        # A summary shows only a part of its post, and another part once that is edited.
        is_shortened = shares_text and new.words < old.words / 2 and has_heading
        if not is_shortened and (shares_text or (has_title and _shares_terms(new, old, 0.15))):
            return Relation.EDIT
    if shares_text:
        return Relation.PART if _is_opening(new, old) or _is_scrap(new, old) else Relation.EDIT
    if old.words < _NOTICE_WORDS and shares_images and (has_title or has_day):
        return Relation.EDIT
    if old.words < _CAPTION_WORDS and not old.images.hashes and (has_heading or _is_bare(old, new)):
        return Relation.EDIT if has_title or has_day or is_undated else Relation.OTHER
    is_caption = max(old.words, new.words) < _CAPTION_WORDS and not old.images.hashes
    if is_caption and has_day and _title_overlap(later, saved) >= 0.6:
        return Relation.EDIT
    if has_heading and _may_stand_in(saved, old) and new.words > 1.5 * old.words:
        return Relation.EDIT
    is_rewrite = _shares_terms(new, old, _SAME_SUBJECT) or shares_images
    if has_heading and is_rewrite and 4 * new.words >= old.words:
        is_summary = new.words < min(WALL_WORDS / 2, old.words / 2)
        return Relation.PART if is_summary else Relation.EDIT
    if has_heading and old.words < _CAPTION_WORDS and new.images.hashes:
        return Relation.EDIT if new.words < _NOTICE_WORDS else Relation.OTHER
    is_slight = new.words < _NOTICE_WORDS or (new.invites and new.words < WALL_WORDS)
    return Relation.PART if has_title and is_slight else Relation.OTHER


def may_be_rewording(later: Post, new: Sketch, saved: Post, old: Sketch) -> bool:
    """Whether a short entry may have been written anew, with too few words to show its subject.

    The texts cannot tell this from other writing. A wall, or a part of the old text, is neither.
    """
    is_short = saved.completeness == "summary" or old.words < WALL_WORDS / 2
    if not is_short or later.published_at != saved.published_at:
        return False
    if not (saved.published_at or has_same_title(later, saved)):
        return False
    if _is_less(later, new, saved, old) or (new.invites and not old.invites):
        return False
    is_scrap = old.words >= _NOTICE_WORDS and 3 * new.words < old.words
    return not (is_scrap or (_shares_text(new, old, 0.5) and new.words < old.words))


def has_same_title(one: Post, other: Post) -> bool:
    """But for a typo, or the blog's name that a theme adds. A number makes another title."""
    return _title_overlap(one, other) >= 0.7


def _title_overlap(one: Post, other: Post) -> float:
    a, b = sorted((set(words_in(one.title)), set(words_in(other.title))), key=len)
    return len(a & b) / len(a) if a and not any(map(str.isdigit, a - b)) else 0


def _shares_terms(new: Sketch, old: Sketch, share: float) -> bool:
    return new.terms.overlap(old.terms) >= share


def has_same_day(one: Post, other: Post) -> bool:
    """Within a day, since a new theme may give another zone, or no time."""
    a, b = one.published_at, other.published_at
    return bool(a and b and abs(a - b) <= timedelta(days=1))


def _shares_text(new: Sketch, old: Sketch, share: float) -> bool:
    is_long = min(new.words, old.words) >= WALL_WORDS
    if new.phrases.overlap(old.phrases, 4 if max(new.words, old.words) > 200 else 1) >= share:
        return True
    return not is_long and new.opening.overlap(old.opening) >= max(share, 0.4)


def _is_less(later: Post, new: Sketch, saved: Post, old: Sketch) -> bool:
    """Whether the later version is known to be incomplete, or has nothing at all."""
    if later.is_protected or not (new.words or new.images.hashes):
        return bool(old.words or old.images.hashes)
    is_marked = later.completeness in _PARTIAL and saved.completeness not in _PARTIAL
    if is_marked and later.completeness == "teaser":
        return new.words < old.words or not all(old.phrases.found_in(new.phrases))
    return (is_marked and new.words < 0.9 * old.words) or (new.is_cut and new.words <= old.words)


def _is_opening(new: Sketch, old: Sketch) -> bool:
    """Whether the new text is the start of the old one, and perhaps a wall's words after that.

    An author who only drops the end leaves most of the text, and a finished sentence.
    """
    kept = old.phrases.found_in(new.phrases)
    if not kept or sum(kept[: round(1.25 * sum(kept)) + 1]) < 0.85 * sum(kept):
        return False
    lost = 1 - sum(kept) / len(kept)
    end = kept[-max(1, round(lost * len(kept) / 2)) :]
    if lost < 0.1 or sum(end) > 0.3 * len(end):
        return False
    lost_words = lost * old.words
    added_words = new.words - (old.words - lost_words)
    if new.invites and not old.invites and lost_words >= _CAPTION_WORDS:
        return added_words < WALL_WORDS / 2 or new.words < old.words / 2
    if lost_words < _NOTICE_WORDS or added_words > 0.6 * lost_words:
        return False
    if added_words > WALL_WORDS / 2 and new.words > old.words / 2:
        return False
    return lost > 0.4 or (old.is_finished and not new.is_finished)


def _is_scrap(new: Sketch, old: Sketch) -> bool:
    """Whether only a few lines are left of a text, such as an excerpt or its theme's footer."""
    return new.words < min(WALL_WORDS / 3, old.words / 4)


def _is_bare(old: Sketch, new: Sketch) -> bool:
    return not (old.words or new.words)


def _may_stand_in(saved: Post, old: Sketch) -> bool:
    """Whether the saved text may be a summary, a wall or a stub, with nothing of the post."""
    if saved.completeness in _PARTIAL:
        return True
    is_notice = old.words < _NOTICE_WORDS or (old.invites and old.words < WALL_WORDS)
    return is_notice and not old.images.hashes
