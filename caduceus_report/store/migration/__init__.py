"""Reading format 1 as the format of today. Stored files stay as they are."""
