"""Reading users' files: seed lists, feature tables, rank files and edge lists."""
