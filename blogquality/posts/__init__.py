"""A post: its identity, its date, its versions and their join, and what lists posts."""
