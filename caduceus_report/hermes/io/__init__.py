"""The one way to open a file or a database, to decode text, and to parse JSON, YAML and times."""
