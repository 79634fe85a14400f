"""Conversations, from `state.db` and `sessions/`."""
