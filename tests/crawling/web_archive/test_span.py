"""When a site was the blog, found from histories of captures that are made up here."""

import asyncio
import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import cache
from random import Random

import pytest

from blogquality.analysis.similarity.look import Look
from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.visit.fetcher import SizeLimit
from blogquality.crawling.visit.responses import document_of, redirect_target
from blogquality.crawling.visit.session import Moved
from blogquality.crawling.web_archive.capture_index import CaptureIndex
from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.crawling.web_archive.probed_site import MAX_REQUESTS
from blogquality.crawling.web_archive.span import Span, find_span
from blogquality.demo.server import Reply
from blogquality.errors import Cause, Refusal
from blogquality.extract.html.page import Page
from blogquality.storage.warc import digest

from fakeweb import answer, settings_of
from support import HOME, prose, redirect

PARKED = Reply(b"<title>moss.test</title><h1>This domain is for sale</h1>")
CLOSED = Reply(
    b"<title>Moss Notes</title><h1>Dieses Blog wurde geschlossen</h1>"
    b'<a href="http://host.test/">Mehr</a>'
)
GONE = Reply(b"Not found", status=404)
FIRST, LAST = datetime(2010, 1, 1, tzinfo=UTC), datetime(2030, 1, 1, tzinfo=UTC)
VICE = "Play at the best online casino with free spins and no deposit. "


def day(year, month=1, number=1):
    return datetime(year, month, number, tzinfo=UTC)


@cache
def config():
    return CrawlConfig.read(settings_of({}), {}, {}).visit


@dataclass(frozen=True)
class Blog:
    """It has a post for each month from `first` to `last`, and shows the latest five."""

    name: str = "Moss Notes"
    writer: str = "ada"
    theme: str = "green"
    first: datetime = FIRST
    last: datetime = LAST
    folder: str = "/"
    words: str = ""
    footer: str = ""
    slugs: str = ""
    """Whose posts' URLs it uses, if not its own."""

    def dates(self, at):
        months = (day(year, month) for year in range(2000, 2030) for month in range(1, 13))
        return [date for date in months if self.first <= date <= min(at, self.last)][::-1]

    def path(self, date):
        return f"{self.folder}{date:%Y/%m}/by-{self.slugs or self.writer}/"

    def title(self, date):
        return " ".join(prose(f"{self.writer}{date}t", 5).split()[:5])

    def text(self, date):
        return self.words + prose(f"{self.writer}{date}", 60)

    def framed(self, title, main):
        theme = self.theme
        return Reply(
            f'<title>{title}</title><link rel="stylesheet" href="/{theme}.css">'
            f'<link rel="alternate" type="application/rss+xml" href="/feed/"><body>'
            f'<header class="{theme}-top"><a href="/">{self.name}</a></header>'
            f'<main class="{theme}-main"><div class="{theme}-row">{main}</div></main>'
            f'<footer class="{theme}-end">Theme {theme}{self.footer}</footer>'.encode()
        )

    def home(self, at):
        teasers = (
            f'<article><h2><a href="{self.path(k)}">{self.title(k)}</a></h2>'
            f"<p>{self.text(k)[:200]}</article>"
            for k in self.dates(at)[:5]
        )
        return self.framed(self.name, "".join(teasers))

    def post(self, date):
        return self.framed(
            f"{self.title(date)} | {self.name}",
            f'<article><h1>{self.title(date)}</h1><time datetime="{date:%F}">{date:%F}</time>'
            f"<p>{self.text(date)}</article>",
        )

    def feed(self, at):
        items = "".join(
            f"<item><title>{self.title(k)}</title><link>{HOME[:-1]}{self.path(k)}</link>"
            f"<pubDate>{format_datetime(k)}</pubDate><description>{self.text(k)}</description></item>"
            for k in self.dates(at)[:5]
        )
        head = f"<title>{self.name}</title><link>{HOME}</link>"
        return Reply(f"<rss><channel>{head}{items}</channel></rss>".encode(), "application/rss+xml")


MOSS = Blog()
CASINO = Blog("Lucky Spins", "bot", "gold", day(2016), words=VICE)
OTHER = Blog("Fern Diary", "bea", "grey", day(2016))


class Archive:
    """Pages are made only when they are fetched, so that there can be thousands."""

    def __init__(self):
        self.replies, self.asked = {}, []

    def add(self, path, at, reply):
        is_made = isinstance(reply, Reply)
        status, key = (reply.status, reply.body) if is_made else (200, f"{path}{at}".encode())
        mime = "application/rss+xml" if "feed" in path else "text/html"
        self.replies[IndexedCapture(HOME[:-1] + path, at, status, mime, digest(key))] = reply

    def homes(self, what, start, end, every=30):
        for days in range(0, (end - start).days, every):
            self.add("/", start + timedelta(days), what.home if isinstance(what, Blog) else what)
        return self

    def posts(self, blog, end, at=None, reply=None):
        """Each is captured ten days after it appeared, or else all `at` one time."""
        for date in blog.dates(end - timedelta(11)):
            when = at or date + timedelta(10)
            self.add(blog.path(date), when, reply or (lambda _, date=date: blog.post(date)))
        return self

    def blog(self, blog, start, end, every=30):
        return self.homes(blog, start, end, every).posts(replace(blog, first=start), end)

    async def get(self, capture):
        self.asked.append(capture)
        reply = self.replies[capture]
        if isinstance(reply, Refusal):
            raise reply
        fetch = answer(capture.url, reply if isinstance(reply, Reply) else reply(capture.at))
        if target := redirect_target(fetch):
            raise Moved(target)
        return replace(document_of(fetch, SizeLimit(10**6, 10**6, "")), at=capture.at)

    def span(self, until=None):
        index = CaptureIndex(HOME)
        index.add(self.replies)
        span = asyncio.run(find_span(index, HOME, self.get, config(), until))
        assert Span.from_json(json.loads(json.dumps(span.to_json()))) == span
        return span


def moss(every=30):
    """The blog, from 2010 to the end of 2015."""
    return Archive().blog(MOSS, day(2010), day(2016), every)


def assert_ends_with_2015(span, status):
    assert day(2015, 11, 25) <= span.home_at < day(2016) <= span.ended_at <= day(2016, 2, 5)
    assert (span.status, span.began_at) == (status, None)


def assert_lasts(span, year):
    assert (span.began_at, span.ended_at, span.status, span.reason) == (None, None, None, "")
    assert span.home_at.year == year


def page_of(reply, path="/2012/01/by-ada/"):
    return Page(HOME[:-1] + path, reply.body)


def test_captures_that_just_stop_are_no_ending_and_cost_few_requests():
    archive = moss(every=1)
    assert_lasts(archive.span(), 2015)
    assert len(archive.asked) <= 3


@pytest.mark.parametrize(
    ("successor", "status", "words"),
    [
        (PARKED, "parked", "parked"),
        (CLOSED, "dead", 'a notice stands in its place ("Moss Notes")'),
        (GONE, "dead", "HTTP 404"),
        (Reply(b"Oops", status=500), "dead", "HTTP 500"),
        (CASINO, "hijacked", 'spam stands in its place ("Lucky Spins")'),
        (replace(MOSS, writer="bot", words=VICE), "hijacked", "spam"),
        (redirect("http://best-casino.test/"), "hijacked", "best-casino.test"),
        (redirect("http://new.test/blog/"), None, "it redirects to http://new.test/blog/"),
    ],
)
def test_the_end_is_found_among_thousands_of_captures(successor, status, words):
    archive = moss(every=1).homes(successor, day(2016), day(2024), every=1)
    span = archive.span()
    assert_ends_with_2015(span, status)
    assert words in span.reason
    assert span.moved_to == (None if status else "http://new.test/blog/")
    assert len(archive.asked) <= 14


def test_a_first_day_under_another_name_and_theme_is_no_earlier_blog():
    first = f'<article><h2><a href="{MOSS.path(FIRST)}">First</a></h2><p>Hello</article>'
    archive = Archive().homes(MOSS, day(2010, 1, 2), day(2012))
    archive.add("/", FIRST, Blog("My new site", theme="plain").framed("My new site", first))
    assert_lasts(archive.span(), 2011)


def test_a_meta_refresh_to_another_domain_is_a_move():
    moved = Reply(b'<meta http-equiv="refresh" content="0; url=http://new.test/">Moved')
    assert moss().homes(moved, day(2016), day(2018)).span().moved_to == "http://new.test/"


def test_redirects_to_https_and_a_last_bad_day_are_no_ending():
    archive = moss().homes(redirect("https://moss.test/"), day(2011, 1, 5), day(2017))
    archive.add("/", day(2017, 2), Reply(b"Busy", status=503))
    assert_lasts(archive.span(), 2015)


@pytest.mark.parametrize("every", [7, 400])
@pytest.mark.parametrize(
    "changes",
    [
        {"theme": "blue"},
        {"name": "Ada Writes"},
        {"theme": "blue", "folder": "/blog/"},
        {"theme": "blue", "name": "Ada Writes"},
    ],
    ids=str,
)
def test_a_redesign_is_the_same_blog(changes, every):
    new = replace(MOSS, **changes)
    archive = moss(every).blog(new, day(2016), day(2020), every).posts(new, day(2016), day(2019))
    span = archive.homes(PARKED, day(2020), day(2022)).span()
    assert (span.began_at, span.ended_at, span.status) == (None, day(2020), "parked")
    assert span.reason == "the domain is parked"
    assert all(span.look.is_own(page_of(k.post(day(2012)))) for k in (MOSS, new))


@pytest.mark.parametrize("year", range(2011, 2016))
@pytest.mark.parametrize("outage", [PARKED, CLOSED])
def test_the_blog_may_come_back_after_some_months(outage, year):
    archive = Archive().blog(MOSS, day(2010), day(year)).homes(outage, day(year), day(year, 3))
    archive.blog(MOSS, day(year, 3), day(2016)).homes(PARKED, day(2016), day(2019))
    assert_ends_with_2015(archive.span(), "parked")


def test_a_copy_with_the_old_posts_and_a_link_to_a_casino_is_not_the_blog():
    link = ' <a href="http://win.test/">casino</a>'
    copy = replace(MOSS, last=day(2015, 12), footer=link)
    span = moss().homes(PARKED, day(2016), day(2018)).homes(copy, day(2018), day(2024)).span()
    assert_ends_with_2015(span, "hijacked")
    assert "parked; by " in span.reason and "--until" not in span.reason
    assert_ends_with_2015(moss().homes(copy, day(2016), day(2024)).span(), "hijacked")


def test_a_blog_that_goes_on_with_such_a_link_was_only_hacked():
    hacked = replace(MOSS, footer=' <a href="http://win.test/">casino</a>')
    assert_lasts(moss().blog(hacked, day(2016), day(2020)).span(), 2019)


def test_a_blog_about_gambling_is_a_blog():
    span = Archive().blog(CASINO, day(2016), day(2020)).span()
    assert_lasts(span, 2019)
    assert span.look.is_own(page_of(CASINO.post(day(2017))))


def test_other_writing_under_the_same_name_and_theme_is_told_by_the_posts():
    farm = replace(MOSS, writer="bot", slugs="ada")
    archive = Archive().homes(MOSS, day(2011), day(2016)).posts(MOSS, day(2016))
    archive.homes(replace(farm, first=day(2016)), day(2016), day(2024))
    for year in range(2016, 2024):
        archive.posts(farm, day(year + 1), day(year, 1, 2))
    assert_ends_with_2015(archive.span(), "hijacked")


def test_a_name_proves_nothing_once_the_domain_was_parked():
    farm = replace(OTHER, name=MOSS.name, first=day(2017))
    archive = moss().homes(PARKED, day(2016), day(2017)).blog(farm, day(2017), day(2024))
    assert_ends_with_2015(archive.span(), "hijacked")


@pytest.mark.parametrize("earlier", [PARKED, replace(CASINO, first=day(2004))])
def test_what_came_before_the_blog_stays_out(earlier):
    archive = moss().homes(earlier, day(2004), day(2010)).homes(PARKED, day(2016), day(2024))
    span = archive.span()
    assert day(2009, 11) < span.began_at <= day(2010)
    assert span.ended_at == day(2016)


def test_of_two_blogs_the_first_is_chosen_and_until_chooses_the_other():
    archive = moss().blog(OTHER, day(2016), day(2024), every=7)
    span = archive.span()
    assert_ends_with_2015(span, "hijacked")
    assert "--until 2023-12-29 recovers a later blog" in span.reason
    later = archive.span(until=day(2023, 12, 30))
    assert later.began_at.year in (2015, 2016) and later.home_at == day(2023, 12, 29)
    assert later.look.is_own(page_of(MOSS.post(day(2012)))) is False


def test_an_earlier_blog_of_two_posts_gives_way():
    slight = replace(OTHER, first=day(2008), last=day(2008, 2))
    span = moss().homes(slight, day(2008, 3), day(2009)).posts(slight, day(2009)).span()
    assert span.began_at.year == 2009 and span.home_at.year == 2015
    assert "recovers an earlier blog" in span.reason


def test_until_is_believed_and_nothing_later_is_fetched():
    archive = moss().homes(replace(MOSS, words=VICE), day(2016), day(2024))
    span = archive.span(until=day(2018))
    assert (span.ended_at, span.home_at.year) == (None, 2017)
    assert max(each.at for each in archive.asked) <= day(2018)


def test_without_a_home_page_the_posts_tell():
    archive = Archive().posts(MOSS, day(2016)).posts(MOSS, day(2013), day(2018), PARKED)
    span = archive.span()
    assert (span.home_at, span.ended_at, span.status) == (None, day(2018), "parked")
    assert span.look.is_own(page_of(MOSS.post(day(2012))))


@pytest.mark.parametrize("successor", [PARKED, CASINO, OTHER])
def test_the_only_capture_of_the_home_page_may_be_the_new_owners(successor):
    span = Archive().posts(MOSS, day(2016)).homes(successor, day(2018), day(2018, 1, 2)).span()
    assert (span.home_at, span.ended_at) == (None, day(2018))


def test_posts_tell_the_end_if_the_home_page_was_captured_only_before():
    archive = Archive().posts(MOSS, day(2016)).homes(MOSS, day(2011), day(2011, 1, 2))
    span = archive.posts(CASINO, day(2022)).span()
    assert (span.home_at, span.status) == (day(2011), "hijacked")
    assert day(2016) < span.ended_at < day(2016, 3)


def test_a_bare_front_page_is_no_end_while_the_posts_go_on():
    front = Reply(b'<title>Ada</title><p>Hello. <a href="/blog/">Blog</a>')
    archive = moss().homes(front, day(2016), day(2020)).posts(MOSS, day(2020))
    assert_lasts(archive.span(), 2015)


def test_a_feed_may_change_hands_while_the_home_page_is_not_captured():
    archive = moss()
    for year in range(2011, 2022):
        archive.add("/feed/", day(year, 6), (MOSS if year < 2018 else CASINO).feed)
    span = archive.span()
    assert span.feed_url == HOME + "feed/"
    assert span.feed_at == span.last_own_at == day(2017, 6)


def test_a_site_that_was_never_a_blog_and_one_without_captures():
    span = Archive().homes(PARKED, day(2016), day(2020)).span()
    assert (span.last_own_at, span.ended_at, span.status) == (None, day(2016), "parked")
    assert Archive().span() == Span(HOME)


def test_unreadable_captures_are_passed_over_within_a_limit():
    lost = Refusal(Cause.NOT_ARCHIVED, "lost")
    archive = Archive().blog(MOSS, day(2010), day(2011)).homes(lost, day(2011), day(2020), every=1)
    span = archive.homes(PARKED, day(2020), day(2021)).span()
    assert span.status == "parked" and span.home_at.year == 2010
    assert len(archive.asked) <= MAX_REQUESTS


def test_an_archive_that_fails_for_now_gives_no_verdict():
    down = Refusal(Cause.UNREACHABLE, "HTTP 503", temporary=True)
    with pytest.raises(Refusal, match="503"):
        Archive().homes(down, day(2010), day(2011)).span()


@pytest.mark.parametrize(
    ("reply", "is_own"),
    [
        (MOSS.post(day(2020)), True),
        (replace(MOSS, theme="blue").post(day(2020)), None),
        (replace(OTHER, theme=MOSS.theme).post(day(2020)), None),
        (OTHER.post(day(2020)), False),
        (replace(MOSS, words=VICE).post(day(2020)), False),
        (PARKED, False),
    ],
)
def test_the_look_tells_the_blogs_pages_from_others(reply, is_own):
    assert moss(every=400).span().look.is_own(page_of(reply)) is is_own


def front_page(name, extra=""):
    links = "".join(f'<li><a href="/{k}/">{k}</a>' for k in ("about", "blog", "projects"))
    return Reply(f"<title>{name}</title><ul>{links}</ul>{extra}".encode())


@pytest.mark.parametrize("name", ["Moss Notes", "Ada Lovelace"])
def test_a_blog_behind_a_front_page_comes_before_a_later_owners(name):
    archive = Archive().homes(front_page(name), day(2010), day(2016)).posts(MOSS, day(2016))
    span = archive.blog(OTHER, day(2016), day(2020)).span()
    assert span.status == "hijacked" and span.home_at < day(2016)
    assert not span.began_at or span.began_at < day(2010, 1, 11)
    assert day(2015, 12) < span.ended_at < day(2016, 2, 5)
    assert span.look.is_own(page_of(MOSS.post(day(2012))))


def test_a_link_to_the_authors_account_outlasts_a_new_name_and_theme():
    link = ' <a href="https://github.com/ada">Code</a>'
    archive = Archive().blog(replace(MOSS, footer=link), day(2010), day(2016))
    assert_lasts(archive.blog(replace(OTHER, footer=link), day(2016), day(2020)).span(), 2019)


def test_links_to_the_top_and_to_home_are_no_name():
    links = '<a href="#main">Skip to content</a><ul><li><a href="/">Startseite</a></ul>'
    page = page_of(Reply(f'{links}<a href="/">Moss Notes</a>'.encode()))
    assert Look.of(page).names == ("moss notes",)


def test_a_blog_that_began_with_posts_on_casinos_began_then():
    archive = Archive().homes(replace(MOSS, words=VICE), day(2010), day(2011))
    assert_lasts(archive.blog(MOSS, day(2011), day(2016)).span(), 2015)


@pytest.mark.parametrize("seed", [*range(12), 92, 95, 151, 209])
def test_any_history_gives_a_span_that_holds_only_the_blog(seed):
    random, archive = Random(seed), Archive()
    every, change = random.choice((3, 30, 200)), day(random.randint(2011, 2015), 7)
    casino = replace(random.choice((CASINO, MOSS)), writer="bot", words=VICE, first=day(2000))
    others = (PARKED, CLOSED, GONE, redirect("http://new.test/"), casino, None)
    for year in (2006, 2008, 2016, 2018, 2020):
        if (other := random.choice(others)) is casino:
            archive.blog(casino, day(year), day(year + 2), every)
        elif other:
            archive.homes(other, day(year), day(year + 2), every)
    archive.blog(MOSS, day(2010), change, every)
    archive.homes(random.choice(others[:3]), change, back := change + timedelta(40), every)
    span = archive.blog(replace(MOSS, theme="blue"), back, day(2016), every).span()
    assert not span.began_at or span.began_at <= day(2010)
    assert day(2015, 6) < span.home_at < day(2016) <= (span.ended_at or LAST)
    assert len(archive.asked) <= 30
