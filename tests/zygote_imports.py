"""What `zygote` loads once."""

from importlib import import_module

for name in (
    *("blogquality.settings", "scrapy.cmdline", "scrapy.crawler", "datasketch", "rjieba"),
    *("blogquality.pipelines.collection", "blogquality.pipelines.features", "tldextract"),
    *("blogquality.watching", "blogquality.app.server", "sklearn.ensemble"),
    "blogquality.parsing.language",
):
    module = import_module(name)
module.detect_language("Loading the language model takes half a second.")
