#!/usr/bin/env bash
# Builds the wheel, installs it alone in a new environment, and runs the demo outside the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"${PYTHON:-python3}" -m venv env
env/bin/pip wheel --quiet --no-deps --wheel-dir wheels "$checkout"
env/bin/pip install --quiet --no-compile --constraint "$checkout/constraints.txt" wheels/counterhand-*.whl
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
echo "The wheel installs and its demo runs."
