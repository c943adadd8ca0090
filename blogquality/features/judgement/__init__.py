"""The judgement that ships with the package: small models, their data, and their reasons."""
