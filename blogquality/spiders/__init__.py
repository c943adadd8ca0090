"""The spiders `blogs` and `watch`, and what they share. Any other spider may be added here."""
