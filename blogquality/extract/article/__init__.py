"""Read the one post on a page: its body, title, date, author and tags."""
