#!/usr/bin/env bash
# Builds dist/lbs-VERSION-OS-ARCH.tar.gz from the committed tree, and prints its path.
# H3 is C, so build on the system that is to run it.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(git describe --tags --always)
name=lbs-$version-$(go env GOOS)-$(go env GOARCH)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/source" "$work/$name/terms" dist
git archive HEAD | tar -x -C "$work/source"
go build -C "$work/source" -trimpath -ldflags="-s -w -X main.release=$version" -o "$work/$name/" ./cmd/lbs ./cmd/lbs-compare
git archive HEAD README.md CHANGELOG.md CREDITS.md docs deploy api/proto api/example ":(glob)**/README.md" | tar -x -C "$work/$name"
# The terms of the data that CREDITS.md lists.
for module in github.com/ringsaturn/tzf-rel-lite github.com/mozillazg/go-pinyin github.com/longbridgeapp/opencc golang.org/x/text; do
  go -C "$work/source" mod download "$module"
  install -m 644 "$(go -C "$work/source" list -m -f '{{.Dir}}' "$module")/LICENSE" "$work/$name/terms/${module##*/}.txt"
done
install -m 644 "$work/source/internal/text/lexicon/brands_nsi.LICENSE" "$work/$name/terms/name-suggestion-index.txt"
tar -czf "dist/$name.tar.gz" -C "$work" "$name"
echo "dist/$name.tar.gz"
