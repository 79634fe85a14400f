"""Keeping snapshots, in a file or an archive, and opening those of older formats."""
