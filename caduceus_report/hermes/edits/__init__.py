"""How Hermes's tools change a text, so that a recorded call can be replayed."""
