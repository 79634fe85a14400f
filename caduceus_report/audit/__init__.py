"""Pure functions over the model: totals, the timeline, findings, two snapshots compared, the cut for a ticket."""
