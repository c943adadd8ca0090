"""What `zygote` loads once."""

import gc
from importlib import import_module

from blogquality.extract.text.language import detect_language
from blogquality.extract.text.words import stopwords, words
from blogquality.extract.urls import domain_of

for name in (
    *("blogquality.settings", "scrapy.cmdline", "scrapy.crawler", "scrapy.core.engine"),
    *(
        "blogquality.pipelines.collection",
        "blogquality.pipelines.judging",
        "blogquality.spiders.posts",
        "blogquality.crawling.harvest.batch",
        "blogquality.crawling.summary",
    ),
    *(
        "blogquality.extensions.rows",
        "blogquality.crawling.sources.schedule",
        "blogquality.app.server",
    ),
    *("scrapy.core.downloader.handlers.http11", "scrapy.extensions.remote_control"),
    *("scrapy.extensions.telnet", "blogquality.crawling.distributed.redis_client"),
    *("feedparser", "sklearn.ensemble"),
):
    import_module(name)
detect_language("Loading the language model takes half a second.")
domain_of("moss.example.org")
words("花园")
stopwords("de")
gc.freeze()
