"""A corpus that can be published: Parquet tables of blogs, posts and comments, and a datasheet."""
