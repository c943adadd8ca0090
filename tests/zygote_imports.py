"""What `zygote` loads once."""

import gc
from importlib import import_module

from blogquality.parsing.language import detect_language
from blogquality.parsing.urls import domain_of
from blogquality.parsing.words import stopwords, words

for name in (
    *("blogquality.settings", "scrapy.cmdline", "scrapy.crawler", "scrapy.core.engine"),
    *("blogquality.pipelines.collection", "blogquality.pipelines.features", "blogquality.summary"),
    *("blogquality.extensions.rows", "blogquality.watching", "blogquality.app.server"),
    *("datasketch", "feedparser", "sklearn.ensemble"),
):
    import_module(name)
detect_language("Loading the language model takes half a second.")
domain_of("moss.example.org")
words("花园")
stopwords("de")
gc.freeze()
