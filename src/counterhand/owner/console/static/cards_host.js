// The host's side of MCP Apps, for the storefront's own cards.

const frame = document.querySelector("iframe[data-result]");
const post = (message) => frame.contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");

const methods = {
  "ui/initialize": () => ({ hostCapabilities: { serverTools: {}, openLinks: {} }, hostContext: {} }),
  "ui/notifications/initialized": () =>
    post({ method: "ui/notifications/tool-result", params: JSON.parse(frame.dataset.result) }),
  "ui/notifications/size-changed": ({ height }) => void (frame.style.height = `${Number(height)}px`),
  "ui/open-link": ({ url }) => void (/^https?:\/\//.test(url) && open(url, "_blank", "noreferrer")),
  "tools/call": async ({ name, arguments: given }) => {
    const body = new URLSearchParams({ form_token: frame.dataset.formToken, name, arguments: JSON.stringify(given) });
    return (await fetch("/storefront/call", { method: "POST", body })).json();
  },
};

addEventListener("message", async ({ source, data: { id, method, params } }) => {
  if (source !== frame.contentWindow || !Object.hasOwn(methods, method)) return;
  try {
    const result = await methods[method](params);
    if (id !== undefined) post({ id, result: result ?? {} });
  } catch (error) {
    post({ id, error: { code: -32603, message: error.message } });
  }
});

// Loaded only now, so that its first message finds us listening.
frame.contentWindow.location.replace("/storefront/cards");
