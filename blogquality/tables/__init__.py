"""Users' files in and exports out: seed lists, feature tables, rank files and edge lists."""
