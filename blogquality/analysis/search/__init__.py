"""Questions to a collection: SQL, full text, term vectors and what is built on them."""
