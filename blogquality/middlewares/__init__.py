"""Downloader middlewares. Each acts on the requests of visits alone, and lets all others pass."""
