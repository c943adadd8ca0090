"""Near-duplicate detection: what a blog wrote itself, its fingerprints, and their index."""
