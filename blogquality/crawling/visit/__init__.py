"""What one visit fetches, and why. It reaches the web, or an archive, only through a Fetcher."""
