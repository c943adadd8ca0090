"""Crawl without sockets, Scrapy's engine or waiting.

`FakeFetcher` answers one visit. `FakeWeb` runs whole crawls and rounds of `watch`, with the real
run, sources, sink, guard and politeness, on a clock that jumps over every wait.
"""

import asyncio
import json
import selectors
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count

from scrapy.exceptions import DropItem
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.ending import ending_of
from blogquality.crawling.fetching import live, politeness
from blogquality.crawling.fetching.live import LiveWeb, failed
from blogquality.crawling.harvest.setup import set_up_harvest
from blogquality.crawling.rows import RowSchema
from blogquality.crawling.setup import set_up_crawl, set_up_recheck, set_up_watch
from blogquality.crawling.sources import harvest, kept_list, schedule
from blogquality.crawling.visit import visit as visit_module
from blogquality.crawling.visit.fetcher import DROPPED, RobotsFetch
from blogquality.crawling.visit.revisits import note_revisit
from blogquality.crawling.visit.visit import Visit
from blogquality.demo.server import ReceivedRequest, Reply, Site, look_up
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.items import PostItem
from blogquality.pipelines.duplicates import DuplicatesPipeline
from blogquality.pipelines.features import FeaturePipeline
from blogquality.spiders.defaults import apply_defaults
from blogquality.spiders.item_flow import ItemFlow
from blogquality.storage import waits
from blogquality.storage.fetch import Fetch, Response
from blogquality.tables.seeds import read_seeds

from fakes import FakeResolver
from savings import reused_database
from support import HOME, Sites, checked, options_of, reported

_REAL_NOW = datetime.now
NOT_FOUND = Reply(b"<h1>Not found</h1>", status=404)


def settings_of(given):
    settings = Settings()
    settings.setdict(given, "cmdline")
    apply_defaults(settings)
    return settings


def answer(url, reply):
    if reply is None:
        return failed(
            url, Refusal(Cause.UNREACHABLE, f"{DROPPED} before an answer", temporary=True)
        )
    return Fetch(url, datetime.now(UTC), response=Response.parse(reply.to_bytes(), None))


class FakeFetcher:
    """Answers from a dict by path. A list gives its replies in turn, and None drops the request."""

    has_been_public = False

    def __init__(self, pages, otherwise=NOT_FOUND):
        self.pages, self.otherwise, self.asked = {"/robots.txt": NOT_FOUND, **pages}, otherwise, []

    def visit(self, seed=HOME, **options):
        config = CrawlConfig.read(
            settings_of({k: v for k, v in options.items() if k.isupper()}), options, {}
        )
        visit = Visit(read_seeds([seed])[0], self, config.visit)
        asyncio.run(visit.run(lambda _: False))
        return visit

    async def fetch(self, request):
        self.asked.append(path := request.url.removeprefix(HOME[:-1]))
        reply = (
            self.pages[path] if path in self.pages else look_up(self.pages, path) or self.otherwise
        )
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        return answer(request.url, reply)

    async def robots(self, request, *, again):
        return RobotsFetch.read(await self.fetch(request), "blogquality")

    def may_repeat(self, url):
        return True

    async def finish(self):
        return []

    def slow_down(self, url, seconds):
        pass

    async def parse(self, work, size):
        return work()


class _SkippingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        events = super().select(0 if timeout else timeout)
        if timeout and not events:
            self.now += timeout
        return events


class _SkippingLoop(asyncio.SelectorEventLoop):
    def __init__(self, start):
        self.clock = _SkippingSelector()
        self.clock.now = start
        super().__init__(self.clock)

    def time(self):
        return self.clock.now


class _Resolver(FakeResolver):
    async def resolve(self, host):
        try:
            return self.look_up(host) if host.endswith(".test") else await super().resolve(host)
        except OSError:
            raise Refusal(Cause.UNREACHABLE, f"the name {host} does not resolve") from None


class _Downloader:
    def __init__(self, sites, seconds):
        self._sites, self._seconds = sites, seconds

    async def download(self, request, fetcher):
        try:
            async with fetcher.permit(request.url, request.via, is_proxied=False) as permit:
                fetch = await self._exchange(request, permit, fetcher.timeout_detail)
                fetcher.obey_retry_after(fetch)
        except Refusal as refusal:
            return failed(request.url, refusal)
        note_revisit(fetch, request.archived)
        return fetch

    async def _exchange(self, request, permit, timeout_detail):
        origin = urls.origin_of(request.url)
        site = self._sites.get(f"http://{permit.addresses[0]}:{origin.rpartition(':')[2]}")
        if site is None:
            raise Refusal(Cause.UNREACHABLE, "cannot connect: connection refused", temporary=True)
        clock = asyncio.get_running_loop().time
        hit = ReceivedRequest(request.url.removeprefix(origin), dict(request.conditions), clock())
        site.hits.append(hit)
        page = look_up(site.pages, hit.target) or NOT_FOUND
        try:
            async with asyncio.timeout(min(self._seconds, permit.seconds)):
                await asyncio.sleep(1 / 1024)
                return answer(request.url, page if isinstance(page, Reply) else await page(None))
        except TimeoutError:
            raise Refusal(Cause.TIMEOUT, timeout_detail, temporary=True) from None
        finally:
            hit.ended = clock()

    async def disconnect(self):
        pass

    close = disconnect


class FakeWeb(Sites):
    """Has the sites of `support.Web`, and crawls them as `support.crawl` does."""

    def __init__(self, monkeypatch):
        super().__init__()
        self._sites, self._ports, self._now = {}, count(1024), 0.0
        self._monkeypatch, self._days = monkeypatch, 0

    def site(self, address, port=None):
        url = f"http://{address}:{port or next(self._ports)}"
        return self._sites.setdefault(url, Site(url))

    def watch(self, out, status=0, **options):
        """One round, by default of every blog: its summary, and the collection afterwards."""
        given = {"once": 1, "all": 1, **options}
        result = self.crawl(out, None, "--json", spider="watch", status=status, **given)
        return json.loads(result.stdout or "{}"), result

    def harvest(self, out, seeds, status=0, **options):
        return self.crawl(out, seeds, spider="posts", status=status, **options)

    @contextmanager
    def offline(self, *sites):
        """These sites, or all, refuse connections."""
        gone = {site.url: self._sites.pop(site.url) for site in sites or list(self._sites.values())}
        yield
        self._sites |= gone

    def pass_days(self, days):
        """Move the calendar on, for visits, the schedule and the fetches' times."""
        self._days += days
        shift = timedelta(self._days)

        class Later(datetime):
            @classmethod
            def now(cls, zone):
                return _REAL_NOW(zone) + shift

        for module in (visit_module, schedule, kept_list, harvest, live, sys.modules[__name__]):
            self._monkeypatch.setattr(module, "datetime", Later)
        self._monkeypatch.setattr(waits, "time", lambda: Later.now(UTC).timestamp())

    def dead_url(self):
        return f"http://127.0.0.1:{next(self._ports)}/"

    def crawl(self, out, seeds=None, *extra, spider="blogs", status=0, **options):
        arguments, given = options_of(out, seeds, options)
        settings = settings_of(given)

        def execute(on_round):
            if spider == "watch":
                run = set_up_watch(settings, arguments, on_round)
            elif spider == "posts":
                run = set_up_harvest(settings, arguments)
            else:
                run = set_up_crawl(settings, arguments)
            return self._finish(run, settings)

        with reused_database():
            return checked(reported(out, execute, "--json" in extra), status, tracebacks=False)

    def recheck(self, seeds, out, settings=None):
        """Stands in for `api.crawling.recheck`."""
        settings, rounds = settings_of({"DOWNLOAD_DELAY": 0, **(settings or {})}), []
        with reused_database():
            run = set_up_recheck(settings, {"seeds": seeds, "out": out}, rounds.append)
            if problem := self._finish(run, settings).problem:
                raise problem
        return rounds[0]

    def run(self, coroutine):
        """Its result, on the clock that skips waits."""
        with (
            self._monkeypatch.context() as patch,
            asyncio.Runner(loop_factory=lambda: _SkippingLoop(self._now)) as runner,
        ):
            patch.setattr(politeness, "monotonic", runner.get_loop().time)
            try:
                return runner.run(coroutine)
            finally:
                self._now = runner.get_loop().time()

    def live_web(self, config, sink=None, leases=None, seconds=30):
        return LiveWeb(
            config, lambda: _Downloader(self._sites, seconds), _Resolver(1), sink, leases
        )

    def _finish(self, run, settings):
        self.run(self._run(run, settings))
        return ending_of(run, "finished", 0)

    async def _run(self, run, settings):
        seconds = settings.getfloat("DOWNLOAD_TIMEOUT")
        web = run.replayed or self.live_web(run.config, run.sink, seconds=seconds)
        classes = map(load_object, settings["ITEM_PIPELINES_BASE"])
        pipelines = [kind() for kind in classes if issubclass(kind, FeaturePipeline)]
        flow, duplicates = ItemFlow(run, RowSchema(pipelines), 8), DuplicatesPipeline(None, run)
        async for item in flow.items(web, {PostItem: _unchanged}):
            for pipeline in pipelines:
                pipeline.process_item(item)
            try:
                flow.accept(await duplicates.process_item(item))
            except DropItem as drop:
                flow.dropped(item, drop)
        await run.close()


async def _unchanged(item):
    return item
