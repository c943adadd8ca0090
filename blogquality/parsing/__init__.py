"""From bytes to Page, Feed and Blog. Knows nothing of the network or of the other packages."""
