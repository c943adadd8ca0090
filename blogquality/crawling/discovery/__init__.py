"""Find more blogs by following links out of the seeds. docs/discovery.md has the methods."""
