#!/bin/sh
# Add a snapshot to the archive, and send what has not been told yet. On a quiet day it sends nothing.
#
#   daily-alert.sh mail you@example.com
#   daily-alert.sh ntfy https://ntfy.example.com/hermes
#   daily-alert.sh hermes telegram         Hermes's own sender; any target of `hermes send --to`
#   daily-alert.sh print
#
# Run it from the system's scheduler, not as a Hermes job: the agent can change its own jobs.
set -eu
umask 077
PATH="$HOME/.local/bin:$PATH"
export CADUCEUS_ARCHIVE="${CADUCEUS_ARCHIVE:-$HOME/hermes-archive}"

case "${1:-} $#" in
"mail 2") send() { mail -s "Hermes needs a look" "$to"; } ;;
"ntfy 2") send() { curl -fsS -H "Title: Hermes needs a look" --data-binary @- "$to" >/dev/null; } ;;
"hermes 2") send() { hermes send --quiet --to "$to"; } ;;
"print 1") send() { cat; } ;;
*)
    echo "usage: $0 mail ADDRESS | ntfy URL | hermes TARGET | print" >&2
    exit 2
    ;;
esac
to="${2:-}"

# An alert is printed only once, so it waits here until it has been sent.
outbox="$CADUCEUS_ARCHIVE/.unsent"
mkdir -p "$outbox"
alert="$outbox/$(date +%Y%m%d-%H%M%S)-$$"
status=0
caduceus-report review --alert >"$alert" || status=$?
if [ "$status" -ne 0 ]; then
    echo "caduceus-report failed with status $status, so today's changes were not checked." >>"$alert"
fi

for waiting in "$outbox"/*; do
    if [ -s "$waiting" ]; then send <"$waiting"; fi
    rm "$waiting"
done
exit "$status"
