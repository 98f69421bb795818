#!/usr/bin/env bash
# Installs what the tests start, where it is missing: from Debian, PostgreSQL, MariaDB, Redis, Chromium and
# Node.js; from npm, an OpenID provider.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=()
compgen -G '/usr/lib/postgresql/*/bin/initdb' > /dev/null || packages+=(postgresql)
[[ -x /usr/sbin/mariadbd && -x /usr/bin/mariadb-install-db && -x /usr/bin/my_print_defaults ]] ||
    packages+=(mariadb-server-core mariadb-client-core)
for program in redis-server chromium npm; do
    command -v "$program" > /dev/null || packages+=("$program")
done

if ((${#packages[@]})); then
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}" > /dev/null
fi
npm install --prefix tests/hosting/oidc --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel error
