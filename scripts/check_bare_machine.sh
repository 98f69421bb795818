#!/usr/bin/env bash
# Runs `make test` as on a machine with nothing else installed, where the tests that need more must skip.
# The copy has no .tools, node_modules or shared data, and the machine's own servers are hidden from it.
set -euo pipefail
cd "$(dirname "$0")/.."
venv=$PWD/.venv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/checkout"
git ls-files -z | xargs -0 cp --parents --target-directory "$scratch/checkout"
env -u CI -u UV HIDE_PROGRAMS=true \
    make -C "$scratch/checkout" test VENV="$venv" --old-file "$venv/dev.installed" | tee "$scratch/output"
tail -n 20 "$scratch/output" | grep -q 'skipped: .*scripts/install_test_servers.sh'
