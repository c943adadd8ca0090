"""A site as a whole: its owner, its feeds, its way to its blog, and the walls in front of it."""
