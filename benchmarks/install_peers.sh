#!/usr/bin/env bash
# Installs the peers into DIR: Meilisearch and Node.js from conda-forge, DBHub from npm, Toolbox from PyPI.
set -euo pipefail
mkdir -p "${1:?usage: install_peers.sh DIR}"
cd "$1"

if [[ ! -x conda/bin/meilisearch ]]; then
    command -v micromamba > /dev/null || { echo "The benchmarks need micromamba, to install Meilisearch." >&2; exit 1; }
    micromamba create --yes --quiet --prefix "$PWD/conda" --channel conda-forge meilisearch=1.5.1 nodejs=22
fi
[[ -e node/node_modules/.bin/dbhub ]] ||
    PATH="$PWD/conda/bin:$PATH" npm install --prefix node --no-audit --no-fund --loglevel error @bytebase/dbhub@2.1.0
if [[ ! -x toolbox/bin/toolbox-server ]]; then
    python3 -m venv toolbox
    toolbox/bin/pip install --quiet --disable-pip-version-check toolbox-server==1.15.0
fi
