"""Folders of saved pages, as wget, HTTrack and Wayback downloaders leave them."""
