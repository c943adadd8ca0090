"""The web app. Its views read requests, call the functions of `api`, and present the results."""
