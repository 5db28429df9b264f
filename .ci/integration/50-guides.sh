#!/usr/bin/env bash
# Runs the commands of the guides. Each line of a text block must be in the output of the commands before it.
set -euo pipefail

root=$PWD
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
mkdir "$dir/bin"
if [[ -x ${LBS_PROGRAM:-} ]]; then cp "$LBS_PROGRAM" "$dir/bin/lbs"; else go build -o "$dir/bin/lbs" ./cmd/lbs; fi
export PATH=$dir/bin:$PATH LBS_HTTP=127.0.0.1:28080 LBS_GRPC=127.0.0.1:27070

steps() {
  awk '
    /^```sh/ { block = "sh"; print "{"; next }
    /^```text/ { block = "text"; next }
    /^```/ { if (block == "sh") print "} >output"; block = ""; next }
    block == "sh" { gsub(/:8080/, ":28080"); gsub(/:7070/, ":27070"); print }
    block == "text" { print "expect \047" $0 "\047" }
  '
}

for guide in $(git grep -l '^```text' docs/guides); do
  cd "$(mktemp -d -p "$dir")"
  cp -r "$root/docs" .
  cat >steps.sh <<'PRELUDE'
set -eu
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
expect() { grep -qF -- "$1" output || { echo "The guide expects $1 in:" && cat output && exit 1; }; }
PRELUDE
  # A guide may go on from the tutorial's server.
  if grep -q 'tutorial.md#2-start-the-server' "$guide"; then
    sed '/^## 3/,$d' docs/guides/tutorial.md | steps >>steps.sh
  fi
  steps <"$guide" >>steps.sh
  bash steps.sh 2>log || { cat log && echo "$guide FAILED" && exit 1; }
  echo "$guide: $(grep -c '^expect ' steps.sh) results are as it says."
done
