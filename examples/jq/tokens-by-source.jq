# Input and output tokens by where the session came from, the largest first.
[.profiles[].sessions[]?] | group_by(.source)
| map([.[0].source // "unknown", (map((.tokens.input // 0) + (.tokens.output // 0)) | add)])
| sort_by(-.[1])[] | @tsv
