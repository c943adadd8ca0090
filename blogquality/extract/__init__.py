"""From bytes to a Page, a Feed and a Blog. Nothing here knows of the network or of a collection."""
