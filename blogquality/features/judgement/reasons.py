"""Put a judgement into sentences about the blog. Each states what was measured on it."""

from blogquality.features.judgement.facts import BlogFacts, rounded
from blogquality.features.judgement.faults import faults_of
from blogquality.features.judgement.judge import Judgement
from blogquality.features.judgement.merits import LEAST_POSTS, merits_of, typical_length
from blogquality.features.judgement.suspicions import signs_of

SIGNS_SHOWN = 0.3
"""The probability of spam or machine writing from which its signs are named."""
_FORMS = {
    "poem": "are in verse",
    "recipe": "are recipes",
    "photo": "are mostly pictures",
    "links": "are mostly links or quotations",
    "fiction": "have much dialogue",
}
_ESTIMATES = ("sitemap", "pagination")
"""The sources that give only about the number of posts."""
_MONTHS = (
    "January February March April May June July August September October November December"
).split()


def reasons_for(result: Judgement, facts: BlogFacts) -> str:
    if result.kind in ("spam", "machine"):
        what = "spam" if result.kind == "spam" else "machine-written"
        sentences = [f"Suspected to be {what}", *signs_of(result, result.kind, facts)]
    elif result.kind == "placeholder":
        sentences = [f"It seems to have been set up and left: {_emptiness(facts)}"]
    else:
        sentences = [*_on_writing(result, facts), *_doubts(result, facts)]
    return " ".join(f"{k}." for k in (*sentences, _last_post(facts)) if k)


def _emptiness(facts: BlogFacts) -> str:
    if (facts.value("writing_test_title_share") or 0) > 0.5:
        return "most of its posts are samples or tests"
    return "it has hardly any text of its own"


def _on_writing(result: Judgement, facts: BlogFacts) -> list[str]:
    if result.writing is None:
        return [_form(facts), "Too little of its text could be read to judge it"]
    form, merits, faults = _form(facts), merits_of(facts), faults_of(facts)
    is_little = len(facts.posts) < LEAST_POSTS
    basis = "" if is_little or form else f" ({len(facts.posts)} posts read)"
    return [
        form,
        _sample(facts) if is_little or not (form or merits or faults) else "",
        f"Merits{basis}: {'; '.join(merits)}" if merits else "",
        f"Faults: {'; '.join(faults)}" if faults else "",
    ]


def _form(facts: BlogFacts) -> str:
    form, read = facts.reading.form, len(facts.posts)
    count = sum(post.form == form for post in facts.posts)
    if form not in _FORMS or count < max(2, read / 2):
        return ""
    return f"{'All' if count == read else f'{count} of the'} {read} posts read {_FORMS[form]}"


def _sample(facts: BlogFacts) -> str:
    """What was read, if that is little or if nothing stands out."""
    if (read := len(facts.posts)) < LEAST_POSTS:
        few = ("No post", "Only one post", "Only two posts")[read]
        return f"{few} could be read in full"
    length = typical_length(facts.posts)
    return f"The {read} posts read typically have {length} of prose"


def _doubts(result: Judgement, facts: BlogFacts) -> list[str]:
    model = "machine" if (result.machine or 0) > (result.spam or 0) else "spam"
    if (getattr(result, model) or 0) < SIGNS_SHOWN:
        return []
    signs = [sign[0].lower() + sign[1:] for sign in signs_of(result, model, facts)[:2]]
    return [f"Doubts: {'; '.join(signs)}"] if signs else []


def _last_post(facts: BlogFacts) -> str:
    """By its month, which stays true however late the reasons are read."""
    if not (last := facts.last_post_at):
        return ""
    when, posts = f"{_MONTHS[last.month - 1]} {last.year}", facts.value("lifetime_post_count") or 0
    if posts < 2:
        return f"Its newest post is from {when}"
    if facts.value("lifetime_source") in _ESTIMATES:
        return f"The newest of about {rounded(posts)} posts is from {when}"
    return f"The newest of its {posts:,} posts is from {when}"
