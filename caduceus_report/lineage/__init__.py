"""Evidence in, chains of revisions out. Nothing here touches a file. `docs/lineage.md` gives the reasoning."""
