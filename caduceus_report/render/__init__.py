"""From a snapshot, and nothing else, to a folder of pages."""
