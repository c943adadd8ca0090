"""A module for each format that a collection is exported in. `formats.py` lists them."""
