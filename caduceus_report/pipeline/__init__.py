"""Each command as a plain function. The package re-exports those that are its API."""
