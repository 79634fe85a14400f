"""Evidence for lineage that lies outside `skills/`: transcripts, logs and staged writes."""
