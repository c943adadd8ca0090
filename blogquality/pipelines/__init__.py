"""The item pipelines, which are thin: the work is in the packages that they call."""
