"""Talking to a web archive, such as the Wayback Machine or pywb, in place of the live web."""
