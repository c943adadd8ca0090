"""What an outcome keeps of one batch of a harvest. docs/collection.md gives the format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

from blogquality.posts.post import ListedPost
from blogquality.storage.comment_steps import CommentStep

PAGE_ROLE = "harvested page"
"""The role of a fetch of a page that may be a post."""
API_ROLE = "api"
"""The role of a fetch of an API's list of posts."""
TDM_ROLE = "tdm rules"
"""The role of a fetch of a site's tdmrep.json."""
NO_CAPTURE = "the archive has no capture of it"
"""The detail of a step whose URL a web archive lacks."""
SPAM = "spam"
"""The `ending` of a site whose home page is a casino's or the like. It may have been a blog."""
_OPTIONAL_IN_STEP = ("writing", "traits", "parts", "last_page", "text_source", "ending")


class LeadKind(StrEnum):
    """What a URL is taken for, until it is fetched. The order is that of fetching."""

    FEED = "feed"
    HOME = "home"
    CAPTURES = "captures"
    """A web archive's index of the site."""
    FEED_CAPTURE = "feed capture"
    """The feed as a web archive has it from the time that follows the URL's `#`."""
    API = "api"
    SITEMAP = "sitemap"
    OLDER_FEED = "older feed"
    PAGINATION = "pagination"
    ARCHIVE = "archive"
    ABOUT = "about"
    ASSET = "asset"
    NAMED = "named"
    """A post by the word of the feed or the API."""
    LISTED = "listed"
    """A post by the look of a listing."""
    LIKELY = "likely"
    """It has a URL like those of the known posts."""
    POSSIBLE = "possible"
    """Its URL is like those of the known posts, but so are those of the blog's other pages."""
    UNUSUAL = "unusual"
    DATE_ARCHIVE = "date archive"
    TOPIC = "topic"

    @property
    def is_candidate(self) -> bool:
        """Whether it may be a post."""
        return self in ("named", "listed", "likely", "possible", "unusual")


class LeadSource(StrEnum):
    """Where a URL was found."""

    API = "api"
    FEED = "feed"
    SITEMAP = "sitemap"
    PAGINATION = "pagination"
    ARCHIVE = "archive"
    LINK = "link"
    CAPTURES = "captures"


class StepResult(StrEnum):
    """What came of a URL."""

    POST = "post"
    SAVED = "saved"
    """A listing, an asset or the About page."""
    NO_POST = "no post"
    MOVED = "moved"
    """It redirects, or is a copy; its one lead is the page itself."""
    REFUSED = "refused"
    FAILED = "failed"
    """It has failed for the time being."""


class HarvestLead(NamedTuple):
    """A URL that a harvest has come upon."""

    url: str
    kind: LeadKind
    source: LeadSource = LeadSource.LINK
    version: str | None = None
    """Changes when the source says that the page has: a time of update, or a digest."""
    post: ListedPost | None = None
    """What an API or a feed says of it."""

    def to_json(self) -> list[Any]:
        return [*self[:4], self.post.to_json() if self.post else {}]

    @classmethod
    def from_json(cls, data: list[Any]) -> Self:
        url, kind, source, version, said = data
        post = ListedPost.from_json(url, said) if said else None
        return cls(url, LeadKind(kind), LeadSource(source), version, post)


@dataclass
class Step:
    """One URL that a batch has dealt with."""

    url: str
    kind: LeadKind
    result: StepResult
    detail: str = ""
    leads: list[HarvestLead] = field(default_factory=list)
    """The URLs that it leads to, less those that an earlier step of the batch has given."""
    total: int | None = None
    """How many posts the listing says that it has."""
    last_page: Sequence[int] | None = None
    """If the home page names its last page: its number, and how many posts the first has."""
    text_source: LeadSource | None = None
    """For a post whose page was not fetched: the listing that had it whole."""
    writing: str = ""
    """A post's `WritingMark`. A step that has it and is `moved` has found a saved post's twin."""
    traits: Sequence[str] = ()
    """Those of a post's page, by which standing pages are told from posts."""
    parts: Sequence[str] = ()
    """The URLs of a split post's further pages."""
    ending: str | None = None
    """For a live home page that shows no blog: its `site_status`, or `spam`."""

    def to_json(self) -> dict[str, Any]:
        fields = {k: v for k, v in vars(self).items() if v or k not in _OPTIONAL_IN_STEP}
        return fields | {"leads": [lead.to_json() for lead in self.leads]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        kind, result = LeadKind(data["kind"]), StepResult(data["result"])
        leads = [HarvestLead.from_json(lead) for lead in data["leads"]]
        more = {name: data[name] for name in _OPTIONAL_IN_STEP if name in data}
        return cls(data["url"], kind, result, data["detail"], leads, data["total"], **more)


class SavedPost(NamedTuple):
    """A page that a harvest has found to be a post, and what its listing said of it."""

    url: str
    """Of the capture that has the page."""
    listed: dict[str, Any]
    """The JSON of a `ListedPost`, from an API or a pipeline. Null is a field that was removed."""
    extra: dict[str, Any]
    """What users' pipelines have added."""
    is_dropped: bool = False
    """Whether a pipeline has dropped it."""


@dataclass
class HarvestBatch:
    """The URLs that a batch has dealt with, and the further ones that it has come upon."""

    posts: list[SavedPost] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    sweep: int = 1
    """Counts the times that the blog's listings were begun."""
    assets: bool = False
    max_posts: int | None = None
    is_brief: bool = False
    """Whether older pages of the feed are read only while they have unknown posts."""
    is_processed: bool = False
    """Whether a pipeline for posts was running. If none was, a post keeps its last `extra`."""
    text_only: bool = False
    """Whether posts that an API or a feed has whole are taken from there."""
    comments: list[CommentStep] = field(default_factory=list)
    comment_round: int = 0
    """Counts the times that the search for comments was begun."""
    wishes: dict[str, Any] = field(default_factory=dict)
    """The licence and the reservations that it has found for the whole blog, for later batches."""

    def to_json(self) -> dict[str, Any]:
        steps, comments = [k.to_json() for k in self.steps], [k.to_json() for k in self.comments]
        return vars(self) | {"steps": steps, "comments": comments}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        posts = [SavedPost(*post) for post in data["posts"]]
        steps = [Step.from_json(step) for step in data["steps"]]
        options = {name: data[name] for name in ("sweep", "assets", "max_posts", "is_brief")}
        options |= {name: data.get(name, False) for name in ("is_processed", "text_only")}
        options["comments"] = [CommentStep.from_json(k) for k in data.get("comments", ())]
        options["wishes"] = data.get("wishes", {})
        return cls(posts, steps, comment_round=data.get("comment_round", 0), **options)
