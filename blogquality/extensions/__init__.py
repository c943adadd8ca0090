"""Scrapy extensions: progress, the feed export and closing."""
