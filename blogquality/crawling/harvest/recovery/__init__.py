"""Harvest a blog from a web archive: what its visits and batches do otherwise than live ones."""
