#!/usr/bin/env bash
# Lints, and checks the format and types of, every Python file.
set -euo pipefail

venv=${XDG_CACHE_HOME:-$HOME/.cache}/lbs/python-lint
(python3 -m venv "$venv" && "$venv/bin/pip" install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0) &
# Spark's package carries its types, and the integration tests need it anyway.
spark=$(deploy/spark.sh fetch)
wait $!

mapfile -t files < <(git ls-files '*.py')
"$venv/bin/ruff" check --no-cache --line-length 120 --extend-select B,E,I,PTH,SIM,UP "${files[@]}"
"$venv/bin/ruff" format --no-cache --line-length 120 --diff "${files[@]}"
# The example's types are checked in 36-openapi.sh, which generates its client.
mapfile -t files < <(git ls-files '*.py' ':!api/example')
PYTHONPATH=$spark "$venv/bin/mypy" --strict --cache-dir "$venv/mypy-cache" "${files[@]}"
