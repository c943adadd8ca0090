"""HTML pages: their text, links, blocks and look."""
