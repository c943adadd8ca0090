"""Say in plain words which columns have moved a trained model's score."""

import re
from functools import cache

import numpy as np

from blogquality.analysis.learning.dataset import Attribute, Floats
from blogquality.tables.declared import BY_NAME, is_flag, phrase_for, place_of

SEPARATOR = "; "
_MOST_REASONS = 3
_SUBJECTS = {
    "judged_quality": "its built-in rating as a blog to follow",
    "judged_writing": "the built-in rating of its writing",
    "judged_spam": "the built-in estimate of how likely it is spam",
    "judged_machine": "the built-in estimate of how likely a machine writes it",
    "activity_last_post_age_days": "the age of its newest post",
    "activity_recent_posts": "the number of its posts, with old ones counting less",
    "activity_recent_months": "the number of months with a post, with old ones counting less",
    "activity_recent_words": "how much it has written, with old posts counting less",
    "reputation_out_blog_count": "the number of the collection's blogs that it links to",
    "language": "its language",
    "production_stock_post_count": "the number of an engine's sample posts",
    "production_placeholder_count": "the number of a theme's sample texts and links",
    "link_mailto_count": "the number of email links on the home page",
    "link_script_count": "the number of script links on the home page",
    "spam_hidden_link_count": "the number of hidden links to other hosts",
}
"""For the columns whose descriptions do not begin with a name that fits into a sentence."""
_FLAGS = {
    "url_is_https": "it {uses|does not use} HTTPS",
    "url_has_www": "its address {starts|does not start} with www",
    "html_has_charset_conflict": "its home page declares {a|no} wrong character set",
    "html_has_html5_doctype": "its home page {is|is not} declared as HTML5",
    "html_has_viewport": "its home page {declares a|declares no} layout for phones",
    "html_has_canonical": "its home page {names|does not name} its canonical URL",
    "html_has_icon": "its home page names {an|no} icon",
    "html_has_author": "its home page's metadata names {an|no} author",
    "html_has_structured_data": "its home page {has|has no} structured data",
    "html_has_search": "its home page has {a|no} search field",
    "link_has_about": "its home page links to {an|no} about page",
    "link_has_archive": "its home page links to {an|no} archive",
    "link_has_next_page": "its home page links to {a|no} second page of posts",
    "text_is_language_declared": "its home page {declares|does not declare} its true language",
    "feed_is_malformed": "its feed {has|has no} syntax errors",
    "feed_names_own_site": "its feed {names|does not name} the blog's own host",
    "feed_is_full_text": "its feed {has|does not have} whole posts",
    "topic_has_index": "its home page links to {a|no} list of topics",
    "comment_is_possible": "it has {a|no} comment system",
    "comment_has_feed": "it names {a|no} comments feed",
    "commerce_has_ads": "it {is|is not} set up for ads",
    "commerce_has_paywall": "it has {a|no} paywall",
    "commerce_has_consent_notice": "its home page has {a|no} cookie notice",
    "spam_has_doorway": "{a|no} page sends its readers straight on to another site",
    "spam_is_parked": "its domain {is|is not} parked",
    "writing_declares_machine": "it {says|does not say} that a machine writes it",
    "reputation_in_link_farm": "it {seems|does not seem} to be in a link farm",
}
"""A clause for each column of true or false, with the words for {true|false}."""
_CHOICE = re.compile(r"\{([^|]*)\|([^}]*)\}")
_COMPLETE = re.compile(r"(?:the|its|an estimate|how|what|when) ")
_LIKENESS = re.compile(r"cosine|term overlap")
_MEASURE = re.compile(
    r"(?:length|size|mean|median|standard|share|time|shortest|longest|deepest|age|number|sum|rank"
    r"|readability|background|HITS) "
)
_SAID_UNITS = ("words", "English words", "characters", "bytes", "days", "pixels")


def reasons_for(attributes: tuple[Attribute, ...], row: Floats, contributions: Floats) -> str:
    """The strongest first. Each begins with "raised" or "lowered"."""
    reasons = []
    for n in np.argsort(-np.abs(contributions), kind="stable")[:_MOST_REASONS].tolist():
        if abs(contributions[n]) > 1e-9:
            effect = "raised" if contributions[n] > 0 else "lowered"
            reasons.append(f"{effect} {_cause(attributes[n], row[n])}".replace(SEPARATOR, ", "))
    return SEPARATOR.join(reasons) or "no column moved the score"


def _cause(attribute: Attribute, value: float) -> str:
    name, usual = attribute.name, attribute.median
    if name in _FLAGS and not attribute.values:
        clause = _CHOICE.sub(r"\1" if value else r"\2", _FLAGS[name])
        return f"because it is unknown whether {clause}" if np.isnan(value) else f"because {clause}"
    subject = _subject(name)
    if np.isnan(value):
        # A value that the model never saw is read as a missing one.
        unknown = "unknown or new to the model" if attribute.values else "unknown"
        return f"because {subject} is {unknown}"
    if attribute.values:
        return f"by {subject}: “{attribute.values[int(value)]}”"
    if is_flag(name):
        return f"by {subject}: {'yes' if value else 'no'}"
    said = f"by {subject}: {_figure(name, value)}{_unit(name)}"
    if usual is None:
        return said
    if _figure(name, value) == _figure(name, usual):
        return f"{said}, about as usual"
    return f"{said}, {'more' if value > usual else 'less'} than the usual {_figure(name, usual)}"


@cache
def _subject(name: str) -> str:
    """What a column measures, as a noun phrase."""
    if name in _SUBJECTS:
        return _SUBJECTS[name]
    if name not in BY_NAME or is_flag(name):
        return f"the column “{name}”"
    phrase = _LIKENESS.sub("likeness in wording", phrase_for(name))
    if phrase.startswith("he's score"):
        return f"how well it keeps to one subject, by “{name}”"
    if (place := place_of(name)) and place not in phrase:
        phrase += f" ({place})"
    if _COMPLETE.match(phrase):
        return phrase
    is_named = _MEASURE.match(phrase) or BY_NAME[name].type is str
    return f"the {phrase}" if is_named else f"the number of {phrase}"


def _figure(name: str, value: float) -> str:
    if name in BY_NAME and BY_NAME[name].unit == "0 to 1":
        is_share = _subject(name).startswith(("the share", "the mean share"))
        return f"{number(float(f'{100 * value:.2g}'))}%" if is_share else f"{value:.2f}"
    return number(value)


def _unit(name: str) -> str:
    unit = BY_NAME[name].unit if name in BY_NAME else ""
    if name.startswith("judged_") and unit == "0 to 1":
        return " out of 1"
    is_counted = _subject(name).startswith("the number of")
    return f" {unit}" if unit.startswith("per ") or (unit in _SAID_UNITS and not is_counted) else ""


def number(value: float) -> str:
    """A number for reading: about three digits, and no exponent."""
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")
