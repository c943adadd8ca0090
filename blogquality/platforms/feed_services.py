"""FeedBurner, FeedPress and FeedBlitz, which serve the feeds of blogs that live elsewhere."""

from blogquality.platforms.patterns import Patterns

FEED_SERVICES = Patterns(
    feed_url=r"//feeds2?\.feedburner\.com/.",
    feed_subdomain="feedproxy|feedpress",
    subscription_host="feedburner",
    entry_redirector=r"[^/]+/~r/|feedpress\.me/link/|feeds\.feedblitz\.com/~/",
)
