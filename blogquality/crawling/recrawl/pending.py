"""Archive the pages of new and edited posts."""

from blogquality.crawling.recrawl.state import BlogState
from blogquality.crawling.visit.responses import says_stop
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.storage.outcome import Outcome

_POSTS_AT_ONCE, _MAX_FAILURES = 30, 3


async def archive_pending(session: Session, outcome: Outcome, past: BlogState) -> None:
    """What fails stays pending, behind the rest.

    A page that is missing gets one more visit, since a feed may be published before its pages.
    """
    failures = 0
    session.requester.revisits.trusts_validators = False
    for url in outcome.pending[:_POSTS_AT_ONCE]:
        await session.requester.allow(2)
        is_in_doubt = outcome.is_partial or url not in past.pending
        try:
            await session.get(url, "new post", within=None if session.detours else outcome.url)
            stays = is_in_doubt and url in session.detours
        except Refusal as refusal:
            if refusal.cause is Cause.REQUEST_LIMIT or says_stop(refusal):
                return
            stays = refusal.temporary or (is_in_doubt and refusal.cause is not Cause.ROBOTS)
            failures += refusal.temporary
        outcome.pending.remove(url)
        outcome.pending += [url] * stays
        if failures >= _MAX_FAILURES:
            return
