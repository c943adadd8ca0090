"""The project's Scrapy settings. docs/crawling.md explains those that are meant to be changed.

Nothing here changes how another spider of this project crawls. What our spiders change of Scrapy's
own defaults is in `spiders/defaults.py`, and goes with them into any project, as do the settings
of our own below.
"""

from importlib.util import find_spec

BOT_NAME = "blogquality"
SPIDER_MODULES = ["blogquality.spiders"]
NEWSPIDER_MODULE = "blogquality.spiders"
COMMANDS_MODULE = "blogquality.commands"
ASYNCIO_EVENT_LOOP = "uvloop.Loop" if find_spec("uvloop") else None
ROBOTSTXT_OBEY = True
# Both execute Python for any local user.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Your pipelines run beside the built-in ones: see docs/extending.md.
ITEM_PIPELINES: dict[str, int] = {}
# Dotted paths of your own `Platform` objects, which come before the shipped ones.
PLATFORMS: list[str] = []

# Politeness
CONTACT = ""
SLOW_HOST_FACTOR = 10
MAX_WAIT = 60
CONCURRENT_REQUESTS_PER_ADDRESS = 4
CONCURRENT_VISITS_PER_ADDRESS = 64

# Limits
MAX_VISIT_REQUESTS = 16
MAX_ASSET_REQUESTS = 60
MAX_PAGE_BYTES = 10 * 2**20
MAX_FEED_BYTES = 30 * 2**20
MAX_ASSET_BYTES = 50 * 2**20
MAX_VISIT_BYTES = 64 * 2**20
MAX_NESTING_DEPTH = 2_000
MAX_PAGE_ELEMENTS = 500_000
MAX_HELD_BYTES = 300 * 2**20
VISIT_TIMEOUT = 180
ALLOW_LOCAL = True  # for seeds; `vet` and `tend` turn it off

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
TOPICS = ""
