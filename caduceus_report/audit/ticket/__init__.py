"""The cut for a ticket, in order: `selecting`, `cutting` to what `allowing` lists, `scrubbing`, and a `summary`."""
