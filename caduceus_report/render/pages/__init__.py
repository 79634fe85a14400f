"""One module for each family of pages. Each works out what its template shows."""
