#!/usr/bin/env bash
# Runs the commands of docs/guides/tutorial.md. Each line of a text block must be in the output of the commands before it.
set -euo pipefail

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
mkdir "$dir/bin"
go build -o "$dir/bin/lbs" ./cmd/lbs
cp -r docs "$dir"
cd "$dir"

cat >steps.sh <<'PRELUDE'
set -eu
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
expect() { grep -qF -- "$1" output || { echo "The tutorial expects $1 in:" && cat output && exit 1; }; }
PRELUDE
awk '
  /^```sh/ { block = "sh"; print "{"; next }
  /^```text/ { block = "text"; next }
  /^```/ { if (block == "sh") print "} >output"; block = ""; next }
  block == "sh" { gsub(/:8080/, ":28080"); print }
  block == "text" { print "expect \047" $0 "\047" }
' docs/guides/tutorial.md >>steps.sh
PATH=$dir/bin:$PATH LBS_HTTP=127.0.0.1:28080 LBS_GRPC=127.0.0.1:27070 bash steps.sh
echo "The tutorial's $(grep -c '^expect ' steps.sh) results are as it says."
