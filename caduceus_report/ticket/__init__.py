"""The cut for other people: `select` what was asked for, `extract` what the `allowlist` permits, then `anonymise`."""
