"""Graphs of links: their scores and structure, and how they are stored. Nothing here reads WARC."""
