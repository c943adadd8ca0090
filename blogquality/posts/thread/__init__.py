"""The comments on a post's page, and what the page says of those that it does not show."""
