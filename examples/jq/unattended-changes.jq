# What changed in a skill while nobody was there: time, actor, file, reason.
.profiles[].skills[]? | (.main, .supporting[]?) | .path as $path | .revisions[]?
| select(.unattended)
| [(.at // 0 | floor | todate), .actor, $path, .rationale.text // ""] | @tsv
