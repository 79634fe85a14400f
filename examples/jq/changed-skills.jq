# Every skill that is not as it was shipped: profile, status, revisions, path.
.profiles[] | .name as $profile | .skills[]?
| (.status // "local") as $status
| select($status != "untouched")
| [$profile, $status, (.main.revisions | length), .path] | @tsv
