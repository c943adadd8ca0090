"""Blogs and pages of a collection that resemble one another."""
