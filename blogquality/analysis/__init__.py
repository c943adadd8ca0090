"""Questions to a collection: similarity, the link graph, search, SQL, learning and change."""
