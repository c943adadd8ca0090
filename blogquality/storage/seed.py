"""The address that a visit starts from. Each outcome stores its seed."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Seed:
    """One entry of a seed list, or an address that discovery chose, with how it was found."""

    text: str
    """As it was written, trimmed. Two seeds are the same if their texts are."""
    url: str | None
    """None if the text is no web address."""
    label: str
    position: int
    line: int
    feed_url: str | None = None
    """The feed that an OPML file names for the site."""
    depth: int = 0
    """How many links discovery followed to get here."""
    via: str | None = None
    link_kind: str | None = None
    must_be_public: bool = False
    """Whether a public site led here, so that a local address is refused."""
