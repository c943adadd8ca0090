"""A site that opens from `index.html`, with no server, and loads nothing from outside."""
