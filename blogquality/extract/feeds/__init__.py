"""RSS, Atom and JSON feeds, and how a page names them."""
