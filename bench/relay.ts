// What live streams cost the server, and how much it delays them.

import { setTimeout as sleep } from 'node:timers/promises';
import { answer, times } from './corpus.ts';
import { percentile, print, type Row, timed } from './figures.ts';
import { Model, prompt } from './model.ts';
import { Glassbox, Peer, postgres, readEvents, type Server } from './servers.ts';

/** Past this many streams the peer is left out: it would take the cores that the load needs. */
const CROWD = 1000;

export async function relay(streams = '200', tokens = '400', rate = '50'): Promise<void> {
  const [model, rows] = [await Model.start(), {} as Record<string, Row>];
  const measure = (...servers: Server[]) => load(model, servers, +streams, +tokens, +rate);
  if (+streams <= CROWD) rows['AI SDK'] = await measure(await new Peer(model).start());
  rows.Glassbox = await measure(await new Glassbox(model).start());
  if (postgres) {
    const [reader, writer] = ((first) => [first, new Glassbox(model, first)])(new Glassbox(model));
    await Promise.all([reader.start(), writer.start()]);
    // The worst case for two nodes: each client is on the one that doesn't hold its conversation.
    for (let seed = 0; seed < +streams; seed++)
      await writer.ask(`/api/conversations/load${seed}/commands`, '{"type":"stop"}');
    rows['Glassbox, through a second node'] = await measure(reader, writer);
  }
  print(`${streams} streams of ${tokens} tokens at ${rate} a second`, rows);
}

async function load(model: Model, servers: Server[], streams: number, tokens: number, rate: number): Promise<Row> {
  const total = (cost: (server: Server) => number): number => servers.map(cost).reduce((sum, it) => sum + it);
  const warm = (seed: number) =>
    servers[0].send(`warm${seed}`, prompt({ shape: 'mixed', tokens: 1000, rate: 0, seed }));
  await Promise.all(times(20, warm));
  const [unseen, delays] = [times(streams, (): [number, number][] => []), [] as number[]];
  model.on('token', (seed, length) => unseen[seed].push([length, performance.now()]));
  const before = total((server) => server.cpuMs());
  const stream = async (seed: number): Promise<boolean> => {
    await sleep((seed * Math.max(1000, streams / 2)) / streams);
    const text = await servers[0].send(`load${seed}`, prompt({ shape: 'mixed', tokens, rate, seed }), (length) => {
      const count = unseen[seed].findLastIndex(([end]) => end <= length) + 1;
      for (const [, sentAt] of unseen[seed].splice(0, count)) delays.push(performance.now() - sentAt);
    });
    return text === answer('mixed', tokens, seed).join('');
  };
  const whole = (await Promise.all(times(streams, stream))).filter(Boolean).length;
  const row = {
    'CPU µs a token': ((total((server) => server.cpuMs()) - before) * 1000) / delays.length,
    'peak MB': total((server) => server.memoryMb('HWM')),
    'median delay ms': percentile(delays, 0.5),
    'p99 delay ms': percentile(delays, 0.99),
    'whole answers': whole,
  };
  model.removeAllListeners('token');
  await Promise.all(servers.map((server) => server.stop()));
  return row;
}

/** From sending a message until its first token, through the server and straight from the model. */
export async function firstToken(): Promise<void> {
  const [model, rows] = [await Model.start(), {} as Record<string, Row>];
  const content = prompt({ shape: 'mixed', tokens: 1, rate: 20, seed: 0 });
  const request = { tools: [], messages: [{ role: 'user', content }] };
  const direct = await timed(() => readEvents(`${model.url}/v1/chat/completions`, request, () => true));
  for (const [name, server] of Object.entries({ 'AI SDK': new Peer(model), Glassbox: new Glassbox(model) })) {
    await server.start();
    const waits: number[] = [];
    for (let run = 0; run < 60; run++) {
      const started = performance.now();
      await server.send(`chat${run % 10}`, content, () => {
        waits[run] ??= performance.now() - started - direct;
      });
    }
    rows[name] = { 'median ms': percentile(waits, 0.5), 'p90 ms': percentile(waits, 0.9) };
    await server.stop();
  }
  print('Delay added to the first token', rows);
}
