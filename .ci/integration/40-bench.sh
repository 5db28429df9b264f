#!/usr/bin/env bash
# A short run of the harness against real PostGIS and Redis. The test builds lbs-compare.
set -euo pipefail

if ! dpkg --status postgresql-postgis redis-server &>/dev/null; then
  apt-get install -y -qq --no-install-recommends postgresql postgresql-postgis redis-server >/dev/null
fi
dir=$(mktemp -d)
chmod 755 "$dir"
trap 'deploy/peers.sh stop --dir "$dir" --port 25632; rm -rf "$dir"' EXIT
LBS_TEST_PEERS=$(deploy/peers.sh start --dir "$dir" --port 25632)
export LBS_TEST_PEERS
go test -tags integration -count=1 -v ./cmd/lbs -run TestBenchCompareWithPeers
