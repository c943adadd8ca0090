"""SQL over a collection's tables and captures."""
