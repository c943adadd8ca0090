"""Blogs over time: what changed, when it will again, and what was there then."""
