// The peers' back end: the AI SDK in its leanest mode, storing nothing, and their built pages.

import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { convertToModelMessages, experimental_streamTextLowMemory, tool, type UIMessage } from 'ai';
import { z } from 'zod';
import { answer, times } from '../corpus.ts';

const [port, modelUrl] = process.argv.slice(2);
const model = createOpenAICompatible({ name: 'scripted', baseURL: `${modelUrl}/v1` })('scripted');
const lookup = tool({ description: 'Looks up a key.', inputSchema: z.object({ key: z.string().optional() }) });

function page(name: string, turns: number): string {
  const message = (role: string, seed: number, text: string) => ({
    id: role + seed,
    role,
    parts: [{ type: 'text', text }],
  });
  const history = times(turns, (seed) => [
    message('user', seed, `question ${seed}`),
    message('assistant', seed, answer('mixed', 300, seed).join('')),
  ]);
  return `<!doctype html><meta charset="utf-8"><style>
    body{margin:0;font:16px/1.5 system-ui} .log{height:88vh;overflow:auto} .row{max-width:48rem;margin:auto}
    .row:not(:nth-last-child(-n+3)){content-visibility:auto;contain-intrinsic-size:auto 300px}
    </style><div id="root"></div><script id="history" type="application/json">${JSON.stringify(history.flat())}</script>
    <script type="module" src="/dist/${name}.js"></script>`;
}

async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const [, first, name, turns] = (request.url ?? '').split('/');
  if (first === 'page') return response.setHeader('content-type', 'text/html').end(page(name, +turns));
  if (first === 'dist') {
    const built = readFileSync(join(import.meta.dirname, '../dist', `${name}.br`));
    return response.writeHead(200, { 'content-type': 'text/javascript', 'content-encoding': 'br' }).end(built);
  }
  if (first !== 'api') return response.end();
  const messages = await convertToModelMessages(((await json(request)) as { messages: UIMessage[] }).messages);
  return experimental_streamTextLowMemory({ model, messages, tools: { lookup } }).pipeUIMessageStreamToResponse(
    response,
  );
}

createServer((request, response) => serve(request, response).catch(() => response.destroy())).listen({
  host: '127.0.0.1',
  port: +port,
  backlog: 16384,
});
