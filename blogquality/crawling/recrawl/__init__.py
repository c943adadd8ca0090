"""What watch does with one blog: look for change, measure it again, raise alerts."""
