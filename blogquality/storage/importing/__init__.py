"""Other tools' archives: read them, and take them into a collection."""
