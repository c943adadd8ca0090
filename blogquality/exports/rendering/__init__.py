"""One rendering of a post, with its comments, its saved files and its links, for all formats."""
