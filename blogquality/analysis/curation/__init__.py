"""A curator's rules: tests on the columns that each blog passes or fails."""
