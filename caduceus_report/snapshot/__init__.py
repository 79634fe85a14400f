"""Taking a snapshot, and keeping it in a file or an archive."""
