# Every tool call that failed: session, tool, the start of its result.
.transcripts[] | .id as $session | .messages[]?.calls[]?
| select(.outcome == "failed")
| [$session, .name, (.result // "")[:100]] | @tsv
