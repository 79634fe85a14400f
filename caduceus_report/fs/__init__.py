"""The file system, with no knowledge of Hermes: private folders, atomic writes, bytes to text, parsers."""
