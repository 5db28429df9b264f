#!/usr/bin/env bash
# The driver, the property tests, many servers, faults and a million resources, on a real HBase cluster.
set -euo pipefail

LBS_TEST_HBASE_DIR=$(mktemp -d)
trap 'deploy/hbase.sh kill --dir "$LBS_TEST_HBASE_DIR"; rm -rf "$LBS_TEST_HBASE_DIR"' EXIT
LBS_TEST_HBASE=$(deploy/hbase.sh start --dir "$LBS_TEST_HBASE_DIR" --port 22381)
export LBS_TEST_HBASE LBS_TEST_HBASE_DIR

check() { go test -tags integration -count=1 -timeout 20m "$@"; }

check ./index/store/hbasestore/...
check -short ./index -run TestOnHBase
check ./refresh/internal/people ./refresh/internal/places -run TestOnHBase
check ./index/fence -run TestOnHBase
check ./refresh -run TestOnHBase
# The program of each released format, built from this repository's history, serves beside this one.
for commit in 7146d595b2dc6a768ac41dda7a39f83efc265561 54df7024e592841117ada161ebce94da92f7017c; do
  mkdir "$LBS_TEST_HBASE_DIR/$commit"
  git archive "$commit" | tar -x -C "$LBS_TEST_HBASE_DIR/$commit"
  go build -C "$LBS_TEST_HBASE_DIR/$commit" -o lbs ./cmd/lbs
  export LBS_RELEASES=${LBS_RELEASES:+$LBS_RELEASES:}$LBS_TEST_HBASE_DIR/$commit/lbs
done
check ./cmd/lbs -run TestRollingUpgradeOnHBase
# Faults come before the million, whose logs would make each recovery slow.
check -v ./internal/testkit/hbasetest/system -skip TestMillion
check -v ./internal/testkit/hbasetest/system -run TestMillion
