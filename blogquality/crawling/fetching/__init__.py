"""What stands between a visit and the network: guard, politeness, robots cache, record or replay.

These wrap `engine.download_async` and are not entries of DOWNLOADER_MIDDLEWARES. A wait inside
Scrapy's downloader could not be cancelled, nor be kept out of a visit's time and place in the pool.
"""
