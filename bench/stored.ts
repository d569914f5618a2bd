// What changes as the database grows: starting, idling, searching and rendering. Also how much room answers take.

import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dice, times } from './corpus.ts';
import { print, type Row, timed } from './figures.ts';
import { Model, prompt } from './model.ts';
import { Glassbox, postgres } from './servers.ts';

const below = dice(Number(process.env.SEED ?? 7));
const WORDS: string[] = times(30_000, () => times(2 + below(8), () => 'abcdefghilmnoprstu'[below(18)]).join(''));
const HAN: string[] = times(2500, (at) => String.fromCodePoint(0x4e00 + at));

/** Words drawn by Zipf's law. */
function prose(count: number, inChinese: boolean): string {
  const all = inChinese ? HAN : WORDS;
  return times(count, () => all[Math.floor(all.length ** (below(1e6) / 1e6)) - 1]).join(inChinese ? '' : ' ');
}

async function imported(server: Glassbox, messages: number): Promise<string> {
  const turns = times(messages / 2, (at) => ({
    id: at + 1,
    parent: at || null,
    input: { message: prose(15, at % 4 === 0) },
    parts: [{ text: { text: prose(120, at % 4 === 0) } }],
    ending: { status: 'completed' },
  }));
  const file = JSON.stringify({ format: 'glassbox/1', title: 'Imported', tip: turns.length, turns });
  return JSON.parse(await server.ask('/api/import', file)).sessionId;
}

async function restarted(server: Glassbox): Promise<Row> {
  await server.stop();
  await server.start();
  await sleep(2000);
  return { 'start ms': server.startMs, 'idle MB': server.memoryMb('RSS') };
}

export async function stored(): Promise<void> {
  const model = await Model.start();
  const server = await new Glassbox(model).start();
  const starts = { empty: await restarted(server) };
  if (!postgres) await room(server);

  const [short, long] = [await imported(server, 20), [] as string[]];
  while (long.length < 10) long.push(await imported(server, 10_000));
  await sleep(3000);
  const search = (text: string): string => `/api/search?q=${encodeURIComponent(text)}`;
  const requests = {
    'search: the commonest word': search(WORDS[0]),
    'search: two words': search(`${WORDS[5]} ${WORDS[50]}`),
    'search: a rare word': search(WORDS[20_000]),
    'search: the eight commonest': search(WORDS.slice(0, 8).join(' ')),
    'search: two Chinese characters': search(HAN[1] + HAN[2]),
    'search: no match': search('zzzz'),
    'page: 20 messages': `/c/${short}`,
    'page: 10,000 messages': `/c/${long[0]}`,
    'page: near their start': `/c/${long[0]}/at/100`,
    'export: 10,000 messages': `/api/conversations/${long[0]}/export/json`,
  };
  const rows: Record<string, Row> = {};
  for (const [name, path] of Object.entries(requests))
    rows[name] = { 'median ms': await timed(() => server.ask(path)) };
  print('With 100,000 messages stored', rows);

  const png = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
  for (let image = 0; image < 240; image++) {
    await server.ask(`/api/conversations/${short}/files?name=a.png`, Buffer.concat([png, randomBytes(4 << 20)]));
  }
  print('Starting', { ...starts, 'those messages and 1 GB of images': await restarted(server) });
  await server.stop();
}

async function room(server: Glassbox): Promise<void> {
  const size = async (): Promise<number> => {
    await server.stop();
    const { size } = statSync(join(server.folder, 'glassbox.db'));
    await server.start();
    return size;
  };
  const before = await size();
  const chat = async (number: number): Promise<number> => {
    let bytes = 0;
    for (let turn = 0; turn < 5; turn++) {
      const message = prompt({ shape: 'mixed', tokens: 400, rate: 100, seed: number * 5 + turn });
      bytes += Buffer.byteLength(message + (await server.send(`room${number}`, message)));
    }
    return bytes;
  };
  const text = (await Promise.all(times(200, chat))).reduce((sum, bytes) => sum + bytes);
  const grown = (await size()) - before;
  const row = { 'text KB': text / 1024, 'database KB': grown / 1024, times: grown / text };
  print('1,000 answers of 400 tokens at 100 a second, with their search index', { SQLite: row });
}
