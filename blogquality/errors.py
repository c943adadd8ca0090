"""The project's exceptions, and the causes for which something is refused."""

import sys
from enum import StrEnum

from blogquality.utils.credentials import without_credentials

FAILED, MISTAKE, INTERRUPTED = 1, 2, 130
"""Exit statuses."""
NO_SUCH_NAME = "no such name"
"""How a refusal ends if the name service denies a host's name, and does not merely fail."""


class UserError(Exception):
    """A mistake that the user can mend. The message is one line: the cause, then the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(without_credentials(message))


class CrawlFailed(Exception):
    """The crawl cannot go on, through no fault of any site. The message is one line."""


class Stopped(BaseException):
    """The run ends, so a visit must end without an outcome. No `except Exception` swallows it."""

    def __init__(self, failure: Exception | None = None, reason: str | None = None) -> None:
        self.failure = failure
        """Why the run has failed, if it has."""
        self.reason = reason
        """Why Scrapy has closed a worker's spider, such as `closespider_itemcount`."""


def explain(failure: BaseException) -> str:
    """Why a crawl stopped, in one line."""
    if isinstance(failure, CrawlFailed | UserError):
        return str(failure)
    if not isinstance(failure, OSError):
        return f"the crawl failed with {failure!r}; run the same command again"
    where = f" ({failure.filename})" if failure.filename else ""
    return (
        f"stopped: {failure.strerror or failure}{where}. What was committed is safe; "
        "mend that and run the same command again"
    )


def harmless(text: str) -> str:
    """One line that cannot steer a terminal, and that the terminal's charset can show."""
    line = "".join(c if c.isprintable() or c == "\u200c" else " " for c in text)
    charset = sys.stdout.encoding or "utf-8"
    return line.encode(charset, "replace").decode(charset)


def complain(message: str, status: int) -> int:
    """Print one line, and hand back the exit status."""
    print(f"blogquality: {harmless(without_credentials(message))}", file=sys.stderr)
    return status


class Cause(StrEnum):
    """Why a seed has no row, or a document could not be had. The values are stored and public."""

    NOT_A_BLOG = "not_a_blog"
    INVALID_URL = "invalid_url"
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    ROBOTS = "robots"
    BLOCKED = "blocked"
    CRAWL_DELAY = "crawl_delay"
    RETRY_AFTER = "retry_after"
    TOO_LARGE = "too_large"
    TOO_DEEP = "too_deep"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    PRIVATE_ADDRESS = "private_address"
    NOT_ARCHIVED = "not_archived"
    ALIAS = "alias"
    DUPLICATE = "duplicate"
    FILTERED = "filtered"
    ERROR = "error"
    # Finer causes, seen only in `feed_status`.
    NOT_FOUND = "not_found"
    NOT_A_FEED = "not_a_feed"
    COMMENTS_ONLY = "comments_only"
    REQUEST_LIMIT = "request_limit"


class Refusal(Exception):
    """A document or a whole blog cannot be had. A temporary refusal is worth a later retry."""

    def __init__(self, cause: Cause, detail: str, *, temporary: bool = False) -> None:
        super().__init__(detail)
        self.cause = cause
        self.detail = detail
        self.temporary = temporary

    @classmethod
    def of_fault(cls, error: object) -> "Refusal":
        """For an unexpected exception, which says nothing of the site."""
        detail = without_credentials(f"{type(error).__name__}: {error}")
        return cls(Cause.ERROR, detail[:500], temporary=True)

    def copy(self) -> "Refusal":
        """The same refusal without a traceback, which would keep whole pages alive."""
        return Refusal(self.cause, self.detail, temporary=self.temporary)
