#!/usr/bin/env bash
# Holds a server to its /openapi.json, with the examples' generated clients and a schema-driven tester.
set -euo pipefail

tools=${XDG_CACHE_HOME:-$HOME/.cache}/lbs/tools/openapi
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check schemathesis==4.32.5 mypy==2.5.0 -r api/example/python/requirements.txt
PATH=$tools/bin:$PATH

work=$(mktemp -d)
lbs=${LBS_PROGRAM:-$work/lbs}
[[ -x $lbs ]] || go build -o "$lbs" ./cmd/lbs
cp -r api/testdata/openapi/places.csv api/example/{python,typescript} "$work"
cd "$work"

"$lbs" serve --store store --grpc 127.0.0.1:0 --http 127.0.0.1:0 places.csv 2>log &
server=$!
trap 'kill $server; wait $server; rm -r "$work"' EXIT
until url=$(grep -oP 'msg=serving .*http=\K\S+' log); do
  kill -0 $server || { cat log; exit 1; }
  sleep 0.2
done
export LBS_URL=http://$url

printf '%s\n' 'Riverside Inn: twin for 320' 'Ana pays 320' 'Bo is refused with 409' >expected
(
  cd typescript
  npm install --ignore-scripts --no-audit --no-fund --loglevel error
  npm start --silent | tail -3 | diff ../expected -
)
(
  cd python
  openapi-python-client generate --url "$LBS_URL/openapi.json" --meta none --fail-on-warning
  mypy --strict --follow-imports silent app.py
  python app.py | diff ../expected -
)

schemathesis run "$LBS_URL/openapi.json" \
  --phases examples,fuzzing --mode positive --max-examples 10 --suppress-health-check all --warnings off \
  --checks not_a_server_error,content_type_conformance,response_schema_conformance \
  --report har --report-har-path calls.har

# The document cannot say which values make sense, so a 400 is no fault. But each of its names must be known.
grep -q 'days.from' calls.har
grep -q 'is required' calls.har # The record does hold the server's words.
if grep -oE '.{0,60}(there is no such parameter|Method Not Allowed|Not Found\\").{0,60}' calls.har; then
  echo "The server refuses a name or a route that the document gives." >&2
  exit 1
fi
