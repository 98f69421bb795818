// Searches and sets an alert with the official TypeScript client: node client.mjs URL TOKEN SKU
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url, token, sku] = process.argv.slice(2);
const questions = [];
const client = new Client({ name: "TypeScript", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler("elicitation/create", ({ params }) => {
  questions.push(params.message);
  return { action: "accept", content: { confirm: true } };
});
const requestInit = { headers: { Authorization: `Bearer ${token}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
await client.listTools(); // It checks results against the schemas that it has seen.
const call = async (name, given) => (await client.callTool({ name, arguments: given })).structuredContent;
const found = await call("search_products", { query: "jacket" });
const alert = await call("create_back_in_stock_alert", { sku });
console.log(JSON.stringify({ found, alert, questions }));
await client.close();
