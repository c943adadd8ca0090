"""Share a crawl among processes on one machine, and among machines through Redis."""
