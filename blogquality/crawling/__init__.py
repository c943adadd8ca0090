"""A crawl: the run, where its visits come from, the visit, fetching, workers and Redis."""
