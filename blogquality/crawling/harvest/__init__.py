"""Fetch every post of a blog, in batches that are committed one by one."""
