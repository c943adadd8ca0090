"""Our spiders in other projects, other spiders in ours, and Scrapy's other commands."""

import sys
from ast import literal_eval

import pytest

from support import BIN, FEED_LINK, Crawl, redirect, robots, run, targets, zipped

QUIET = ("-L", "ERROR")  # Scrapy's parse command draws one of Scrapy's own deprecation warnings
SECOND = """
import scrapy

class Second(scrapy.Spider):
    name = "second"

    async def start(self):
        for path in ("/old", "/private"):
            yield scrapy.Request(self.site + path)

    def parse(self, response):
        title = response.css("title::text").get()
        yield {"title": title, "delay": self.settings["DOWNLOAD_DELAY"], "formula": "=1"}
"""


@pytest.fixture
def site(web):
    site = web.blog()
    site.pages |= {
        "/robots.txt": robots("Disallow: /private"),
        "/old": redirect("/new"),
        "/new": zipped(f"<title>Moss</title>{FEED_LINK}".encode()),
    }
    return site


def project(folder, settings):
    (folder / "scrapy.cfg").write_text("[settings]\ndefault = mine\n")
    (folder / "mine.py").write_text(settings)
    (folder / "second.py").write_text(SECOND)
    return folder


def test_a_second_spider_is_an_ordinary_one(site, tmp_path):
    project(tmp_path, "from blogquality.settings import *\nSPIDER_MODULES += ['second']")
    words = [BIN / "scrapy", "crawl", "second", "-a", f"site={site.url}", "-O", "items.csv"]
    run(words, cwd=tmp_path)
    assert (tmp_path / "items.csv").read_text().split() == ["title,delay,formula", "Moss,0,=1"]
    assert targets(site) == ["/robots.txt", "/old", "/new"]
    assert site.hits[1].headers["User-Agent"].startswith("Scrapy/")


@pytest.mark.parametrize("spider", [[], ["--spider", "blogs"]])
def test_the_shell(site, spider):
    words = [BIN / "scrapy", "shell", site.url + "/old", "-c", "response.css('title::text').get()"]
    assert run([*words, *spider, "-s", "DOWNLOAD_DELAY=0"]).stdout.strip() == "Moss"


def test_parse_prints_the_row_and_stores_nothing(site, tmp_path):
    project(tmp_path, "from blogquality.settings import *")
    words = [BIN / "scrapy", "parse", site.url, "--nocolour", "--nolinks", "-s", "DOWNLOAD_DELAY=0"]
    printed = run([*words, "-a", "max_posts=1", *QUIET], cwd=tmp_path).stdout
    (row,) = literal_eval(printed[printed.index("[{") :])
    assert (row["url"], row["feed_entry_count"], row["post_sampled_count"]) == (
        site.url + "/",
        8,
        1,
    )
    assert not list(tmp_path.rglob("*.warc.gz"))


def test_in_another_project_our_defaults_come_along_and_yield_to_its_settings(site, tmp_path):
    own = "SPIDER_MODULES = ['blogquality.spiders']\nDOWNLOAD_DELAY = 0\nMAX_VISIT_REQUESTS = 5\n"
    project(tmp_path, own + "ITEM_PIPELINES = {'fakes.Picky': 300}\nCONTACT = 'me@moss.test'")
    words = [BIN / "scrapy", "crawl", "blogs", "-a", f"seeds={site.url}", "-a", "out=out"]
    (row,) = run(words, tmp_path / "out", cwd=tmp_path).rows.values()
    assert (row["feed_entry_count"], row["undeclared_count"], len(site.hits)) == ("8", "7", 5)
    assert "me@moss.test" in site.hits[0].headers["User-Agent"]
    parsed = run(
        [BIN / "scrapy", "parse", "--spider", "blogs", "--pipelines", site.url, *QUIET],
        cwd=tmp_path,
    )
    assert "'feed_entry_count': 8" in parsed.stdout


def test_a_script_with_a_crawler_process_and_then_the_function(site, tmp_path):
    (tmp_path / "script.py").write_text(f"""
import blogquality
from scrapy.crawler import CrawlerProcess
from blogquality.spiders.blogs import BlogsSpider

class Mine(BlogsSpider):
    name = "mine"
    start_urls = [{site.url!r}]
    custom_settings = {{"MAX_VISIT_REQUESTS": 4}}

process = CrawlerProcess({{"DOWNLOAD_DELAY": 0, "DOWNLOAD_HANDLERS": {{"https": None}}}})
process.crawl(BlogsSpider, seeds={site.url!r}, out="ours")
process.crawl(process.create_crawler(Mine), out="mine")
process.start()
print(blogquality.crawl([{site.url!r}], out="after", settings={{"DOWNLOAD_DELAY": 0}}).blogs)
""")
    assert run([tmp_path / "script.py"], cwd=tmp_path).stdout == "1\n"
    rows = [Crawl(tmp_path / name, 0, "", "").rows[site.url] for name in ("ours", "mine", "after")]
    assert [row["post_sampled_count"] for row in rows] == ["3", "1", "3"]


def test_importing_the_settings_and_the_spiders_leaves_the_process_alone():
    code = """
import gc, os, resource
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 4096))
os.environ.pop("OPENBLAS_NUM_THREADS", None)
def state():
    threads = os.environ.get("OPENBLAS_NUM_THREADS")
    return gc.get_threshold(), resource.getrlimit(resource.RLIMIT_NOFILE), threads
before = state()
import blogquality.settings, blogquality.spiders.blogs, blogquality.commands.crawl
print(state() == before)
"""
    assert run([sys.executable, "-c", code]).stdout == "True\n"
