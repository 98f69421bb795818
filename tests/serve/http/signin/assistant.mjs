// The official TypeScript client, which signs in by itself: node assistant.mjs URL REDIRECT
// It prints where to send the browser, and reads where that ended. Then each line of input is a call.
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";

const [url, redirectUrl] = process.argv.slice(2);
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: "TypeScript",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
  },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
  redirectToAuthorization: (address) => console.log(address.href),
};
const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });

async function connect(transport) {
  const client = new Client(
    { name: "TypeScript", version: "1" },
    { capabilities: { elicitation: {} }, versionNegotiation: { mode: "auto" } },
  );
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { confirm: true } }));
  await client.connect(transport);
  return client;
}

const first = newTransport();
await connect(first).catch(async (error) => {
  if (!(error instanceof UnauthorizedError)) throw error;
  await first.finishAuth(new URL((await lines.next()).value).searchParams);
});
const client = await connect(newTransport());
for await (const line of lines) {
  console.log(JSON.stringify((await client.callTool(JSON.parse(line))).structuredContent));
}
await client.close();
