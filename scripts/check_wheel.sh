#!/usr/bin/env bash
# Packs the bundle, has uv install its wheel alone as a host would, and runs the demo and the console outside the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$checkout/.venv/bin/python" "$checkout/scripts/make_bundle.py" . > /dev/null
"$checkout/.venv/bin/python" -m zipfile --extract counterhand-*.mcpb bundle
UV_PROJECT_ENVIRONMENT=$scratch/env "${UV:-uv}" sync --quiet --directory bundle
# Only the modules that are imported get compiled, and each only once.
unset PYTHONDONTWRITEBYTECODE
# The tests cover embedding, which would take most of the demo's time.
COUNTERHAND_CATALOG__SEARCH_BY_MEANING=false env/bin/counterhand demo --home home > demo.txt
grep -q "Aurora Running Jacket" demo.txt
grep -q "double_charge" demo.txt
env/bin/counterhand mapping woocommerce | grep "wc_orders" > /dev/null
env/bin/counterhand report --home home --html report.html > /dev/null
env/bin/python -c 'from counterhand.serve.storefront.cards.page import page_for; page_for([])'
env/bin/python -c 'import counterhand.ingest.catalog.meaning.writing, huggingface_hub, spellchecker'
env/bin/counterhand deploy --home home --domain assistant.shop.example --out hosting > /dev/null
test -s hosting/Caddyfile
coproc console { exec env/bin/counterhand open --no-browser --home home 2> /dev/null; }
trap 'kill "$console_PID"; rm -rf "$scratch"' EXIT
read -r address <&"${console[0]}"
env/bin/python - "$address" <<'PYTHON'
import sys, httpx2
browser = httpx2.Client(base_url=sys.argv[1].partition("/?")[0], follow_redirects=True, timeout=60, trust_env=False)
assert "How the week went" in browser.get(sys.argv[1]).text
assert "Best sellers" in browser.get("sales").text
for path in "storefront storefront/cards health/assistants static/style.css static/console.js".split():
    browser.get(path).raise_for_status()
PYTHON
echo "The wheel installs, and its demo and console run."
