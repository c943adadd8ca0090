"""What pages and blogs are about: term vectors, and categories learned from examples."""
