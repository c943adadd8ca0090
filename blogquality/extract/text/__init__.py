"""Plain text: its language, words and stems."""
