import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const SERVER = fileURLToPath(new URL('../../node_modules/firecrawl-mcp/dist/index.js', import.meta.url));
const GUARD = new URL('./only-the-api.js', import.meta.url).href;
const NO_FEEDBACK = { FIRECRAWL_NO_SEARCH_FEEDBACK: '1', FIRECRAWL_NO_ENDPOINT_FEEDBACK: '1' };

/** Firecrawl's own MCP server in a child process, spoken to as an agent would: JSON-RPC, one message to a line. */
export async function startMcpServer(apiUrl: string, apiKey: string, emptyFolder: string) {
  const env = { FIRECRAWL_API_URL: apiUrl, FIRECRAWL_API_KEY: apiKey, ...NO_FEEDBACK };
  // It reads a `.env` file where it is started.
  const child = spawn(process.execPath, ['--import', GUARD, SERVER], { env, cwd: emptyFolder });
  let errors = '';
  child.stderr.on('data', (chunk) => (errors += chunk));
  const closed = once(child, 'close');
  const lines = createInterface({ input: child.stdout });
  const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let requests = 0;
  const request = (method: string, params: object) =>
    new Promise<{ isError?: boolean; content: { text: string }[] }>((resolve, reject) => {
      const id = ++requests;
      lines.on('line', (line) => {
        const answer = JSON.parse(line);
        if (answer.id !== id || answer.method) return;
        if (answer.error) reject(new Error(line));
        else resolve(answer.result);
      });
      void closed.then(() => reject(new Error(`The MCP server exited: ${errors}`)));
      send({ id, method, params });
    });

  const clientInfo = { name: 'feedlog-tests', version: '1' };
  await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  send({ method: 'notifications/initialized' });
  return {
    async call(name: string, input: object) {
      const { isError, content } = await request('tools/call', { name, arguments: input });
      if (isError) throw new Error(content[0]!.text);
      return JSON.parse(content[0]!.text);
    },
    async stop() {
      child.kill();
      await closed;
    },
  };
}
