#!/usr/bin/env bash
# Installs what the tests start, where it is missing. From Debian: PostgreSQL, MariaDB, Redis and Chromium.
# Into .tools/: Debian's Caddy and pebble, Node.js 22 from conda-forge, the MCP SDK's first major version, and
# the schema that Shopify publishes for its Admin API. Then tests/package.json.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/.tools/node/bin:$PATH"

from_debian() {
    local packages=() as_root=()
    compgen -G '/usr/lib/postgresql/*/bin/initdb' > /dev/null || packages+=(postgresql)
    [[ -x /usr/sbin/mariadbd && -x /usr/bin/mariadb-install-db && -x /usr/bin/my_print_defaults ]] ||
        packages+=(mariadb-server-core mariadb-client-core)
    for program in redis-server chromium-headless-shell; do
        command -v "$program" > /dev/null || packages+=("$program")
    done
    command -v systemd-analyze > /dev/null || packages+=(systemd)
    ((${#packages[@]})) || [[ ! -x .tools/https/usr/bin/pebble ]] || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}" > /dev/null
    # These are unpacked and not installed, since installing Caddy starts it on port 80.
    mkdir -p .tools/https
    cd .tools/https
    apt-get download -qq -o APT::Sandbox::User="$(id -un)" caddy pebble
    for package in caddy_*.deb pebble_*.deb; do
        dpkg --extract "$package" . && rm "$package"
    done
}

from_debian &
debian=$!

if [[ ! -d .tools/mcp1/mcp ]]; then
    python3 -m pip install --quiet --disable-pip-version-check --no-compile --no-warn-conflicts --target .tools/mcp1 'mcp<2'
fi &
first_sdk=$!

node_version=$(node --version 2> /dev/null || echo v0.0)
node_major=${node_version%%.*}
if ((${node_major#v} < 22)); then
    command -v micromamba > /dev/null || { echo "The tests need Node.js 22, or micromamba to install it." >&2; exit 1; }
    micromamba create --yes --quiet --prefix "$PWD/.tools/node" --channel conda-forge nodejs=22
    hash -r
fi
npm install --prefix tests --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel error &
packages=$!

# The package is unpacked and not installed, since its dependencies are of no use here.
api_version=$(sed -n 's/^API_VERSION = "\(.*\)"$/\1/p' src/counterhand/ingest/sources/shopify/admin_queries.py)
if [[ ! -f .tools/shopify/admin_$api_version.json.gz ]]; then
    mkdir -p .tools/shopify
    package=.tools/shopify/$(npm pack @shopify/dev-mcp@1.16.0 --pack-destination .tools/shopify --silent)
    tar -xzf "$package" -C .tools/shopify --strip-components 3 "package/dist/data/admin_$api_version.json.gz"
    rm "$package"
fi
wait "$debian"
wait "$first_sdk"
wait "$packages"
