// The page's side of MCP Apps: JSON-RPC with the host, over postMessage.

const waiting = new Map();
const listeners = new Map();
let lastId = 0;

function post(message) {
  window.parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

function ask(method, params) {
  return new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    post({ id: lastId, method, params });
  });
}

window.addEventListener("message", ({ source, data }) => {
  if (source !== window.parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (!method) {
    const asked = waiting.get(id);
    waiting.delete(id);
    if (error) asked?.reject(new Error(error.message));
    else asked?.resolve(result);
  } else if (id === undefined) {
    listeners.get(method)?.(params ?? {});
  } else if (method === "ping" || method === "ui/resource-teardown") {
    post({ id, result: {} });
  } else {
    post({ id, error: { code: -32601, message: "Method not found" } });
  }
});

const host = { capabilities: {}, locale: undefined };

function followHost({ theme, styles, locale }) {
  const root = document.documentElement.style;
  if (theme) root.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) root.setProperty(name, value ?? "");
  host.locale = locale ?? host.locale;
}

async function meetHost() {
  listeners.set("ui/notifications/host-context-changed", followHost);
  const met = await ask("ui/initialize", {
    appInfo: { name: "Counterhand cards", version: "1" },
    appCapabilities: { availableDisplayModes: ["inline"] },
    protocolVersion: "2026-01-26",
  });
  host.capabilities = met.hostCapabilities ?? {};
  followHost(met.hostContext ?? {});
  post({ method: "ui/notifications/initialized", params: {} });
  new ResizeObserver(() => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    post({ method: "ui/notifications/size-changed", params: { height } });
  }).observe(document.body);
}

// An error's `code` names its cause. Its message is written for a model or a programmer, and is never shown.
async function callToolWithMeta(name, args) {
  const result = await ask("tools/call", { name, arguments: args }).catch((error) => {
    throw Object.assign(error, { code: codeOfHttpError(error.message) });
  });
  if (result.isError) throw Object.assign(new Error(name), { code: errorCodeOf(result) });
  return result;
}

const callTool = async (name, args) => (await callToolWithMeta(name, args)).structuredContent;

const errorCodeOf = (result) => result._meta?.["counterhand/error"];

// A host passes on the server's HTTP status only as words in a message.
function codeOfHttpError(message = "") {
  if (/\b40[13]\b|unauthori[sz]ed|invalid_token|insufficient.scope|sign in/i.test(message)) return "not_signed_in";
  return /\b429\b|rate_limited/.test(message) ? "rate_limited" : undefined;
}
