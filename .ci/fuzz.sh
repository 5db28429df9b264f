#!/usr/bin/env bash
# Fuzzes every Fuzz function under the folders given, or in the whole tree, for FUZZ_TIME each.
set -euo pipefail
cd "$(dirname "$0")/.."

# go test -fuzz would compile every dependency again, with coverage counters. This gives
# them only to the package and those below it, and takes the rest from the build cache.
fuzz_package() {
  local folder=$1 work status=0 target
  work=$(mktemp -d)
  go test -c -vet=off -ldflags=-w -gcflags="./$folder/...=-dwarf=false -d=libfuzzer" -o "$work/test" "./$folder" || return 1
  cd "$folder"
  for target in $("$work/test" -test.list '^Fuzz'); do
    "$work/test" -test.run '^$' -test.fuzz "^$target\$" -test.fuzztime "${FUZZ_TIME:-3s}" -test.fuzzminimizetime 0 \
      -test.parallel 1 -test.fuzzcachedir "$work/corpus" >"$work/log" 2>&1 ||
      # Go now and then reports the end of the time as a failure.
      grep -qx ' *context deadline exceeded' "$work/log" || {
      status=1
      echo "FAIL $folder $target"
      cat "$work/log" "testdata/fuzz/$target"/*
      continue
    }
    echo "ok   $folder $target: $(grep -o 'execs: .*' "$work/log" | tail -1)"
  done
  rm -r "$work"
  return "$status"
}
export -f fuzz_package

# shellcheck disable=SC2016 # The inner shell expands $1.
git grep -l '^func Fuzz' -- "${@:-.}" | grep '_test\.go$' | xargs -n1 dirname | sort -u |
  xargs -P "$(nproc)" -n1 bash -c 'fuzz_package "$1"' _
