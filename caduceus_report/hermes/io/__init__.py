"""The one way to open a home's files and databases, and to account for what could not be read."""
