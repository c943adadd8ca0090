"""Scrapy settings. docs/crawling.md explains those that are meant to be changed."""

from importlib.util import find_spec

from blogquality.utils.process import prepare_process

prepare_process()

BOT_NAME = "blogquality"
SPIDER_MODULES = ["blogquality.spiders.blogs", "blogquality.spiders.watch"]
COMMANDS_MODULE = "blogquality.commands"

# Politeness
CONTACT = ""
ROBOTSTXT_OBEY = True
DOWNLOAD_DELAY = 2
SLOW_HOST_FACTOR = 10
MAX_WAIT = 60
CONCURRENT_REQUESTS = 512
CONCURRENT_REQUESTS_PER_ADDRESS = 4
CONCURRENT_VISITS_PER_ADDRESS = 64

# Limits
MAX_VISIT_REQUESTS = 16
MAX_ASSET_REQUESTS = 60
MAX_PAGE_BYTES = 10 * 2**20
MAX_FEED_BYTES = 30 * 2**20
MAX_VISIT_BYTES = 64 * 2**20
MAX_NESTING_DEPTH = 2_000
MAX_PAGE_ELEMENTS = 500_000
MAX_HELD_BYTES = 300 * 2**20
REDIRECT_MAX_TIMES = 8
DOWNLOAD_TIMEOUT = 30
VISIT_TIMEOUT = 180
DOWNLOAD_VERIFY_CERTIFICATES = True

# Near-duplicates
DUPLICATE_THRESHOLD = 0.8
DUPLICATE_SIMHASH_DISTANCE = 3
DUPLICATE_MIN_WORDS = 50

# Discovery
DISCOVERY_PAGES_PER_SITE = 4
DISCOVERY_SITES_PER_DOMAIN = 10

# Many machines
REDIS_URL = ""
REDIS_CRAWL = ""
REDIS_LEASE = 20
REDIS_OUTAGE = 300

# Judging
HOST_LISTS = ""
MODEL = ""

# Ours are the base, so that a user's ITEM_PIPELINES adds to them and does not replace them.
ITEM_PIPELINES: dict[str, int] = {}
ITEM_PIPELINES_BASE = {
    "blogquality.pipelines.language.LanguagePipeline": 5,
    "blogquality.pipelines.features.PagePipeline": 10,
    "blogquality.pipelines.features.TextPipeline": 20,
    "blogquality.pipelines.features.FeedPipeline": 30,
    "blogquality.pipelines.features.BlogPipeline": 40,
    "blogquality.pipelines.features.CoherencePipeline": 50,
    "blogquality.pipelines.features.SpamPipeline": 60,
    "blogquality.pipelines.scoring.ScorePipeline": 9_000,
    "blogquality.pipelines.duplicates.DuplicatesPipeline": 10_000,
    "blogquality.pipelines.collection.CollectionPipeline": 10_010,
}
CONCURRENT_ITEMS = 8

# A visit handles robots.txt, redirects, retries and compression itself, to count and record them.
DOWNLOADER_MIDDLEWARES_BASE = {
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
    "scrapy.downloadermiddlewares.stats.DownloaderStats": 850,
}
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "blogquality.crawling.fetching.handler.RecordingHandler"),
    **dict.fromkeys(("data", "file", "ftp", "s3")),
}
ADDRESS_RESOLVER = "blogquality.crawling.fetching.addresses.Resolver"
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}
DOWNLOAD_DELAY_JITTER = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 1

ASYNCIO_EVENT_LOOP = "uvloop.Loop" if find_spec("uvloop") else None

# Without the telnet console and the remote control, which execute Python for any local user.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.logcount.LogCount": 0,
    "scrapy.extensions.memusage.MemoryUsage": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "blogquality.extensions.rows.RowExporter": 0,
    "blogquality.extensions.progress.Progress": 0,
    "blogquality.extensions.closing.CloseWhenIdle": 0,
}
FEED_EXPORTERS = {"csv": "blogquality.extensions.rows.SafeCsvExporter"}
FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "WARNING"
DEFAULT_DROPITEM_LOG_LEVEL = "INFO"
