"""Sort judged blogs into the best, and those that are set aside by cause."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.resources import files
from typing import Any, Self

import jinja2
import pandas as pd

from blogquality.features.judgement.best_posts import NamedPost, posts_in
from blogquality.features.judgement.judge import ABANDONED_DAYS, DOUBTED
from blogquality.features.status import SITE_STATUS, has_ended, site_status
from blogquality.utils.messages import clipped

CAUSES = {
    "ended": "Ended: the site is dead, parked or hijacked",
    "spam": "Suspected spam",
    "machine": "Suspected to be machine-written",
    "doubtful": "In doubt: read them before you list them",
    "placeholder": "Placeholders",
    "rejected": "Rejected by your label",
    "abandoned": "Abandoned: no post for two years",
    "rules": "Failing your rules",
    "unjudged": "Too little text to judge",
}
_SUSPICIONS = ("judged_spam", "judged_machine")
STATUS_COLUMNS = (
    *(SITE_STATUS.name, "spam_is_parked"),
    *("judged_kind", "judged_quality", "activity_last_post_age_days", *_SUSPICIONS),
)
PUBLIC_FIELDS = (
    *("url", "title", "description", "language", "topic", "keywords", "feed_url", "best_posts"),
)
"""What may be published of a blog: no score, and no reasons, which can voice a suspicion."""
_TITLE_GAP = re.compile(r"(?:^|\s)[|–—·-](?:\s|$)")
_NO_NAMES = ("", "home", "homepage", "home page", "index", "blog", "posts", "blog posts")


@dataclass(frozen=True)
class ListedBlog:
    """One blog of a shortlist. `status` is `shortlist`, or the cause for which it is set aside."""

    status: str
    url: str
    title: str | None
    description: str | None
    language: str | None
    kind: str | None
    topic: str | None
    keywords: str | None
    quality: float | None
    writing: float | None
    spam: float | None
    machine: float | None
    reasons: str | None
    feed_url: str | None
    best_posts: list[NamedPost]

    @classmethod
    def of(
        cls, row: dict[Any, Any], failed_rules: Sequence[str], *, is_rejected: bool = False
    ) -> Self:
        cells = {name: None if pd.isna(value) else value for name, value in row.items()}
        own = {k: cells.get(f"judged_{k}", cells.get(k)) for k in cls.__annotations__}
        own["status"] = status_of(cells, failed_rules, is_rejected=is_rejected)
        # The links of a site that has ended may lead to its new owner.
        own["best_posts"] = [] if own["status"] == "ended" else posts_in(own["best_posts"])
        if own["status"] == "rules":
            own["reasons"] = f"It fails: {'; '.join(failed_rules)}. {own['reasons'] or ''}".strip()
        elif own["status"] == "ended":
            own["reasons"] = f"The site was {site_status(cells)} at the last visit."
        return cls(**own)  # type: ignore[arg-type]

    @property
    def name(self) -> str:
        """Its home page's title, less a "Home" and what the theme repeats; or its URL."""
        parts = dict.fromkeys(map(str.strip, _TITLE_GAP.split(self.title or "")))
        name = " – ".join(part for part in parts if part.casefold() not in _NO_NAMES)
        return clipped(name or self.url.partition("//")[2].strip("/") or self.url, 80)

    @property
    def about(self) -> str:
        """What it is, in a line."""
        return described(self.kind, self.topic) + (f" ({self.keywords})." if self.keywords else ".")


_KINDS = {
    "personal": "A personal blog",
    "organisation": "An organisation's blog",
    "portfolio": "A portfolio",
}


def described(kind: str | None, topic: str | None) -> str:
    """Such as "A personal blog about science"."""
    return _KINDS.get(kind or "", "A blog") + (f" about {topic}" if topic else "")


def status_of(
    row: dict[Any, Any], failed_rules: Sequence[str] = (), *, is_rejected: bool = False
) -> str:
    """`shortlist`, or the cause for which a blog is set aside. It reads the `STATUS_COLUMNS`.

    `is_rejected` tells whether the curator's label turns the blog down.
    """
    if has_ended(row):
        return "ended"
    if row["judged_kind"] in ("spam", "machine", "placeholder"):
        return str(row["judged_kind"])
    if is_rejected:
        return "rejected"
    if any((row.get(name) or 0) >= DOUBTED for name in _SUSPICIONS):
        return "doubtful"
    if (row.get("activity_last_post_age_days") or 0) > ABANDONED_DAYS:
        return "abandoned"
    if failed_rules:
        return "rules"
    return "unjudged" if row["judged_quality"] is None else "shortlist"


@dataclass(frozen=True)
class Shortlist:
    """The best blogs in their order, and by cause those that are set aside."""

    best: list[ListedBlog]
    set_aside: dict[str, list[ListedBlog]]
    eligible: int
    """How many blogs are not set aside."""

    @classmethod
    def of(cls, blogs: Sequence[ListedBlog], top: int) -> Self:
        def having(status: str, order: str) -> list[ListedBlog]:
            own = (blog for blog in blogs if blog.status == status)
            return sorted(own, key=lambda blog: -(getattr(blog, order) or 0))

        best = having("shortlist", "quality")
        orders = {"spam": "spam", "machine": "machine", "doubtful": "spam"}
        aside = {cause: having(cause, orders.get(cause, "writing")) for cause in CAUSES}
        return cls(best[:top], {cause: own for cause, own in aside.items() if own}, len(best))

    @property
    def total(self) -> int:
        return self.eligible + sum(map(len, self.set_aside.values()))

    def rows(self) -> list[dict[str, Any]]:
        aside = (blog for blogs in self.set_aside.values() for blog in blogs)
        return [asdict(blog) for blog in (*self.best, *aside)]

    def public_rows(self) -> list[dict[str, Any]]:
        """The `PUBLIC_FIELDS` of the best blogs."""
        return [{name: row[name] for name in PUBLIC_FIELDS} for row in map(asdict, self.best)]

    def html(self, name: str, *, best_only: bool = False) -> str:
        """One page that needs nothing else.

        With `best_only` it is fit to publish, and lacks the collection's name too.
        """
        environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        text = files(__package__).joinpath("shortlist.html").read_text("utf-8")
        title = "Blogs worth reading" if best_only else f"Shortlist: {name}"
        page = environment.from_string(text)
        return page.render(list=self, title=title, causes=CAUSES, best_only=best_only)
