"""All that is known of Hermes's files: one reader for each source."""
