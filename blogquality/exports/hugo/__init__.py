"""Posts as a site for the generator Hugo, each at its old path."""
