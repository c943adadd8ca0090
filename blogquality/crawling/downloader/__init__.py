"""A visit's requests inside Scrapy's downloader, and our download handler at its far end."""
