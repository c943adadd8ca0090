"""What our spiders change of Scrapy's defaults. Each yields to whatever the user has set."""

from typing import Any

from scrapy.settings import BaseSettings, default_settings

from blogquality import __version__
from blogquality import settings as project
from blogquality.crawling.settings_reader import is_given

SETTINGS: dict[str, Any] = {
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 2,
    "DOWNLOAD_DELAY_JITTER": 0,
    "CONCURRENT_REQUESTS": 512,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "CONCURRENT_ITEMS": 8,
    "REDIRECT_MAX_TIMES": 8,
    "DOWNLOAD_TIMEOUT": 30,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DEFAULT_REQUEST_HEADERS": {
        "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "Accept-Encoding": "gzip, deflate",
    },
    # A passing failure that was cached would defeat every retry.
    "HTTPCACHE_IGNORE_HTTP_CODES": [408, 429, *range(500, 600)],
    "FEED_EXPORT_ENCODING": "utf-8",
    "LOG_LEVEL": "WARNING",
    "DEFAULT_DROPITEM_LOG_LEVEL": "INFO",
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "ADDRESS_RESOLVER": "blogquality.crawling.fetching.addresses.Resolver",
    # In the base, so that a user's ITEM_PIPELINES adds to them and does not replace them.
    "ITEM_PIPELINES_BASE": {
        "blogquality.pipelines.language.LanguagePipeline": 5,
        "blogquality.pipelines.features.PagePipeline": 10,
        "blogquality.pipelines.features.TextPipeline": 20,
        "blogquality.pipelines.features.FeedPipeline": 30,
        "blogquality.pipelines.features.BlogPipeline": 40,
        "blogquality.pipelines.features.CoherencePipeline": 50,
        "blogquality.pipelines.features.SpamPipeline": 60,
        "blogquality.pipelines.judging.WritingPipeline": 70,
        "blogquality.pipelines.judging.JudgementPipeline": 80,
        "blogquality.pipelines.scoring.ScorePipeline": 9_000,
        "blogquality.pipelines.duplicates.DuplicatesPipeline": 10_000,
        "blogquality.pipelines.collection.CollectionPipeline": 10_010,
    },
}
DECOMPRESSION_MIDDLEWARE = "blogquality.middlewares.decompression.DecompressionMiddleware"
COOKIES_MIDDLEWARE = "blogquality.middlewares.cookies.OfflineCookiesMiddleware"
NETWORK_MIDDLEWARE = "blogquality.middlewares.network.NetworkMiddleware"
COMPONENTS: dict[str, dict[str, Any]] = {
    "ADDONS": {"blogquality.extensions.addon.SetUpRun": 100_000},
    "DOWNLOADER_MIDDLEWARES_BASE": {
        DECOMPRESSION_MIDDLEWARE: 591,
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
        COOKIES_MIDDLEWARE: 700,
        "blogquality.middlewares.browser.BrowserMiddleware": 99_000,
        NETWORK_MIDDLEWARE: 100_000,
    },
    "DOWNLOAD_HANDLERS": {
        "http": "blogquality.crawling.downloader.handler.RecordingHandler",
        "https": "blogquality.crawling.downloader.handler.RecordingHandler",
        **dict.fromkeys(("data", "file", "ftp", "s3")),
    },
    "EXTENSIONS_BASE": {
        "scrapy.extensions.feedexport.FeedExporter": None,
        "blogquality.extensions.rows.RowExporter": 0,
        "blogquality.extensions.progress.ProgressReporter": 0,
        "blogquality.extensions.watchdog.Watchdog": 0,
    },
    "FEED_EXPORTERS_BASE": {
        "csv": "blogquality.extensions.rows.SafeCsvExporter",
        "xml": "blogquality.extensions.rows.SafeXmlExporter",
    },
}
"""These are added to what each setting holds already."""


def apply_defaults(settings: BaseSettings) -> None:
    own = {
        k: v for k, v in vars(project).items() if k.isupper() and k not in vars(default_settings)
    }
    settings.setdict(own | SETTINGS, "default")
    contact = str(settings["CONTACT"] or "").strip()
    about = "blog research crawler" + (f"; +{contact}" if contact else "")
    settings.set("USER_AGENT", f"blogquality/{__version__} ({about})", "default")
    for name, components in COMPONENTS.items():
        for key, value in components.items():
            if not (is_given(settings, name) and key in settings[name]):
                settings[name].set(key, value, "default")
