// An MCP server whose one tool reports progress 20 times a second, for five seconds.

import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

interface Params {
  protocolVersion?: string;
  _meta?: { progressToken?: string | number };
}

function send(message: object): void {
  console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
}

async function result(method: string, { protocolVersion, _meta }: Params): Promise<object | undefined> {
  if (method === 'initialize') {
    return { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'progress', version: '1' } };
  }
  if (method === 'tools/list')
    return { tools: [{ name: 'work', description: 'Works.', inputSchema: { type: 'object' } }] };
  if (method !== 'tools/call') return undefined;
  for (let progress = 1; progress <= 100; progress++) {
    await sleep(50);
    const params = { progressToken: _meta?.progressToken, progress, total: 100, message: `Step ${progress}` };
    send({ method: 'notifications/progress', params });
  }
  return { content: [{ type: 'text', text: 'Done.' }] };
}

createInterface(process.stdin).on('line', async (line: string) => {
  const { id, method, params = {} } = JSON.parse(line);
  if (id === undefined) return;
  const found = await result(method, params);
  send(found ? { id, result: found } : { id, error: { code: -32601, message: 'Method not found' } });
});
