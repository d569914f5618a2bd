// What changes as the database grows: starting, idling, searching and rendering.

import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { dice, transcript, VOCABULARY } from './corpus.ts';
import { print, type Row, timed } from './figures.ts';
import { Model } from './model.ts';
import { Glassbox } from './servers.ts';

const below = dice(Number(process.env.SEED ?? 7));
const { prose: WORDS, chinese: HAN } = VOCABULARY;

function imported(server: Glassbox, messages: number): Promise<string> {
  return server.store(transcript(below, messages / 2));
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
