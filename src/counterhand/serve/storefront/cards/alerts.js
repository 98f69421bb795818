// "Notify me": asking for an alert, and telling the shopper what became of it.

const NO_REPLY_MILLISECONDS = 45_000;
const SIGNED_IN_KEY = "counterhand/signed_in";

// By SKU, the outcome of each alert that this shopper is known to have.
const alertsBySku = new Map();

function notifyButton(sku, name, label, said) {
  const attributes = { class: "size out_of_stock", "data-sku": sku, "data-name": name };
  const made = button(attributes, (pressed) => notify(pressed, said), label, element("small", {}));
  showOutcome(made);
  return made;
}

function showOutcome(pressed) {
  const outcome = alertsBySku.get(pressed.dataset.sku);
  const state = WORDS.outcomes[outcome]?.[0] ?? WORDS.notify_me;
  pressed.lastChild.textContent = state;
  pressed.ariaLabel = `${state}: ${pressed.dataset.name}`;
  pressed.ariaDisabled = String(outcome === "active" || outcome === "unsendable");
}

// A press only requests the alert. The server still asks the shopper to confirm before storing it.
async function notify(pressed, said) {
  if (pressed.ariaDisabled === "true") return;
  const { sku } = pressed.dataset;
  const say = (words) => {
    pressed.parentElement.after(said);
    said.firstChild.textContent = words;
  };
  const finish = (words) => {
    showOutcome(pressed);
    say(words ?? WORDS.outcomes[alertsBySku.get(sku)][1]);
  };
  // The server may have stored the alert although its reply never came.
  const finishWithoutReply = async (ifNotSet) => {
    if (!(await loadAlerts())) finish(WORDS.alert_may_not_be_set);
    else finish(alertsBySku.has(sku) ? undefined : ifNotSet);
  };
  pressed.ariaDisabled = "true";
  say(WORDS.waiting);
  const timer = setTimeout(finishWithoutReply, NO_REPLY_MILLISECONDS, WORDS.no_alert_yet);
  try {
    alertsBySku.set(sku, (await callTool("create_back_in_stock_alert", { sku })).outcome);
    rememberSignIn();
    finish();
  } catch (error) {
    if (error.code in WORDS.refusals) finish(`${WORDS.no_alert} ${WORDS.refusals[error.code]}`);
    else await finishWithoutReply(`${WORDS.no_alert} ${WORDS.no_answer}`);
  } finally {
    clearTimeout(timer);
  }
}

// Returns false if the shop could not be asked.
async function loadAlerts() {
  try {
    const { alerts } = await callTool("list_my_alerts", {});
    alertsBySku.clear();
    for (const { sku, status } of alerts) alertsBySku.set(sku, status);
    return true;
  } catch {
    return false;
  }
}

// A host redraws a card from its first result, which knows nothing of later alerts or a later sign-in.
async function markAlertsThatAreSet(meta) {
  const mayOffer = host.capabilities.serverTools && main.querySelector("[data-sku], button.more");
  if (!mayOffer || !(meta[SIGNED_IN_KEY] || stored((storage) => storage.getItem(SIGNED_IN_KEY)))) return;
  if (!(await loadAlerts())) return stored((storage) => storage.removeItem(SIGNED_IN_KEY));
  showOutcomes();
}

const showOutcomes = () => main.querySelectorAll('[data-sku][aria-disabled="false"]').forEach(showOutcome);

const rememberSignIn = () => stored((storage) => storage.setItem(SIGNED_IN_KEY, "yes"));

// Some hosts' sandboxes forbid storage.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
