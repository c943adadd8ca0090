"""Find more blogs by following links out of the seeds. docs/links.md has the strategies."""
