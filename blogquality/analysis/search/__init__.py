"""Full-text search: its two indexes, queries, filters, weights and snippets."""
