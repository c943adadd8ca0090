"""Posts as an EPUB 3 book. `book.py` writes it."""
