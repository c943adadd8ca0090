"""The web app. Its views only present what the commands' own functions give."""
