"""Scrapy extensions and the add-on: setting a run up, its progress, its feed export, its end."""
