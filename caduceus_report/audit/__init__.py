"""Questions that a snapshot can answer. Nothing here reads or writes a file."""
