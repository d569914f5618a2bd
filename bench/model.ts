// A scripted Chat Completions server and its tool, on loopback. The newest user message is the script.

import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { answer, dice, type Shape, times, zipf } from './corpus.ts';

const anyWord = dice(1);

export interface Script {
  /** `argument` is one call whose argument has ten bytes a token. `calls` is `tokens` calls of `tool` at once. */
  shape: Shape | 'argument' | 'calls';
  tokens: number;
  /** Tokens a second, or 0 for all at once. */
  rate: number;
  seed: number;
  tool?: string;
  /** Tokens of prose in the answer that follows the calls. */
  reply?: number;
}

interface Request {
  tools?: unknown[];
  messages: { role: string; content: string | { text?: string }[] }[];
}

export function prompt(script: Script): string {
  return `play ${new URLSearchParams(Object.entries(script).map(([key, it]) => [key, `${it}`]))}`;
}

function read({ tools, messages }: Request): Script | undefined {
  const { content = '' } = messages.findLast(({ role }) => role === 'user') ?? {};
  const text = typeof content === 'string' ? content : content.map((part) => part.text).join('\n');
  // A request with no tools, such as for a title, follows no script.
  const query = tools && [...text.matchAll(/^play (\S+)/gm)].at(-1)?.[1];
  if (!query) return undefined;
  const { shape, tokens, rate, seed, tool, reply = 0 } = Object.fromEntries(new URLSearchParams(query));
  return { shape: shape as Script['shape'], tokens: +tokens, rate: +rate, seed: +seed, tool, reply: +reply };
}

function deltas(
  { shape, tokens, seed, tool = 'lookup', reply = 0 }: Script,
  hasResults: boolean,
): Record<string, unknown>[] {
  const call = (index: number, fields: object) => ({ tool_calls: [{ index, id: `call_${index}`, function: fields }] });
  if (hasResults) return answer('prose', reply, seed).map((content) => ({ content }));
  if (shape === 'calls') return times(tokens, (index) => call(index, { name: tool, arguments: `{"key":"${index}"}` }));
  if (shape !== 'argument') return answer(shape, tokens, seed).map((content) => ({ content }));
  const pieces = ['{"key":"', ...times(tokens, (at) => ` ${String(at).padStart(9, 'x')}`), '"}'];
  return pieces.map((piece, at) => call(0, { ...(at ? {} : { name: tool }), arguments: piece }));
}

/** `rows_N` gives N records, each with a secret. */
function toolResult(path: string): object {
  const row = () => ({ note: zipf(anyWord, 8), password: `secret-${anyWord(1e6)}` });
  if (path.startsWith('/rows_')) return times(Number(path.slice(6)), row);
  return path === '/read' ? { text: zipf(anyWord, 60) } : {};
}

function frame(delta: object, finish_reason: string | null = null): string {
  const chunk = { id: '1', object: 'chat.completion.chunk', created: 1, model: 'scripted' };
  return `data: ${JSON.stringify({ ...chunk, choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
}

/** `token` comes with the seed and the characters of text so far, and `answered` once the end mark is sent. */
export class Model extends EventEmitter<{ token: [number, number]; answered: [] }> {
  url = '';

  static async start(): Promise<Model> {
    const model = new Model();
    const server = createServer((request, response) => model.serve(request, response).catch(() => response.destroy()));
    await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 16384 }), 'listening');
    model.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return model;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = (request.method === 'POST' && (await json(request))) as Request;
    if (request.url !== '/v1/chat/completions') {
      const result = JSON.stringify(toolResult(request.url ?? ''));
      response.writeHead(request.url === '/broken' ? 500 : 200, { 'content-type': 'application/json' }).end(result);
      return;
    }
    const script = read(body);
    const all = script ? deltas(script, body.messages.at(-1)?.role === 'tool') : [{ content: 'A title' }];
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(frame({ role: 'assistant', content: '' }));
    let [started, sent] = [performance.now(), 0];
    for (const [at, delta] of all.entries()) {
      const wait = script?.rate ? started + (at * 1000) / script.rate - performance.now() : 0;
      if (wait > 1) await sleep(wait);
      if (response.destroyed) return;
      response.write(frame(delta));
      sent += String(delta.content ?? '').length;
      if (script) this.emit('token', script.seed, sent);
    }
    response.end(`${frame({}, sent ? 'stop' : 'tool_calls')}data: [DONE]\n\n`);
    if (script && sent) this.emit('answered');
  }
}
