"""Making a snapshot: `build` reads a home, `mask` takes its secrets out, and `merge` adds what the archive knew."""
