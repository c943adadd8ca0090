"""Small helpers that know nothing of blogs."""
