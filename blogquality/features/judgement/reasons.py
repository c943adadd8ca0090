"""Put a judgement into sentences about the blog. Each states what was measured on it."""

from blogquality.features.judgement.facts import BlogFacts, rounded
from blogquality.features.judgement.faults import SHORT_POSTS, faults_of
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
        sentences = _on_writing(result, facts)
    return " ".join(f"{k}." for k in (*sentences, _last_post(facts)) if k)


def _emptiness(facts: BlogFacts) -> str:
    if (facts.value("writing_test_title_share") or 0) > 0.5:
        return "most of its posts are samples or tests"
    return "it has hardly any text of its own"


def _on_writing(result: Judgement, facts: BlogFacts) -> list[str]:
    """Its form or what was read, its merits, and its faults. Doubts take the faults' place."""
    form, doubts = _form(facts), _doubts(result, facts)
    if result.writing is None:
        return [form, "Too little of its text could be read to judge it", _listed("Doubts", doubts)]
    merits, faults = merits_of(facts), [] if doubts else faults_of(facts)
    is_described = any(merit.rests_on_posts_read for merit, _ in merits)
    basis = f" ({len(facts.posts)} posts read)" if is_described and not form else ""
    is_described |= any(fault.startswith(SHORT_POSTS) for fault in faults)
    return [
        form or ("" if is_described else _sample(facts)),
        _listed(f"Merits{basis}", [clause for _, clause in merits]),
        _listed("Faults", faults),
        _listed("Doubts", doubts),
    ]


def _listed(heading: str, clauses: list[str]) -> str:
    return f"{heading}: {'; '.join(clauses)}" if clauses else ""


def _form(facts: BlogFacts) -> str:
    form, read = facts.reading.form, len(facts.posts)
    count = sum(post.form == form for post in facts.posts)
    if form not in _FORMS or count < max(2, read / 2):
        return ""
    return f"{'All' if count == read else f'{count} of the'} {read} posts read {_FORMS[form]}"


def _sample(facts: BlogFacts) -> str:
    """What was read, for a blog of whose posts nothing else is said."""
    if (read := len(facts.posts)) < LEAST_POSTS:
        few = ("No post", "Only one post", "Only two posts")[read]
        return f"{few} could be read in full"
    length = typical_length(facts.posts)
    return f"The {read} posts read typically have {length} of prose"


def _doubts(result: Judgement, facts: BlogFacts) -> list[str]:
    model = "machine" if (result.machine or 0) > (result.spam or 0) else "spam"
    if (getattr(result, model) or 0) < SIGNS_SHOWN:
        return []
    return [sign[0].lower() + sign[1:] for sign in signs_of(result, model, facts)[:2]]


def _last_post(facts: BlogFacts) -> str:
    """By its month, which stays true however late the reasons are read."""
    if not (last := facts.last_post_at):
        return ""
    when, posts = f"{_MONTHS[last.month - 1]} {last.year}", facts.post_count or 0
    if posts < 2:
        return f"Its newest post is from {when}"
    if facts.value("lifetime_source") in _ESTIMATES:
        return f"The newest of about {rounded(posts)} posts is from {when}"
    return f"The newest of its {posts:,} posts is from {when}"
