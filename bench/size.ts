// How much room streamed conversations take in the database, as a multiple of their text.

import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { times } from './corpus.ts';
import { print, type Row } from './figures.ts';
import { Model, prompt, type Script } from './model.ts';
import { Glassbox, postgres, psql, readEvents } from './servers.ts';

type Sizes = Map<string, number>;

/** Each is played in 200 conversations at once. `pause` is the wait between turns, in which a run is packed alone. */
const LOADS: Record<string, Omit<Script, 'seed'> & { turns: number; pause?: number }> = {
  markdown: { shape: 'mixed', tokens: 400, rate: 100, turns: 5, pause: 0 },
  prose: { shape: 'prose', tokens: 400, rate: 100, turns: 5 },
  short: { shape: 'mixed', tokens: 100, rate: 100, turns: 5 },
  'short-slow': { shape: 'mixed', tokens: 100, rate: 20, turns: 5 },
  'short-once': { shape: 'mixed', tokens: 100, rate: 100, turns: 1 },
  long: { shape: 'prose', tokens: 4000, rate: 200, turns: 1 },
  chinese: { shape: 'chinese', tokens: 400, rate: 100, turns: 5 },
  calls: { shape: 'calls', tokens: 3, tool: 'read', reply: 100, rate: 100, turns: 5 },
};

export async function size(...asked: string[]): Promise<void> {
  const [model, rows] = [await Model.start(), {} as Record<string, Row>];
  for (const name of asked.length ? asked : Object.keys(LOADS)) {
    const server = await new Glassbox(model, { tools: ['read'] }).start();
    rows[name] = await grow(server, name, await tables(server));
  }
  print('Growth of the database, in times the text. `times` leaves out the search index', rows);
}

async function grow(server: Glassbox, load: string, before: Sizes): Promise<Row> {
  await server.start();
  const texts = await Promise.all(times(200, (at) => chat(server, at, load)));
  await sleep(1000);
  if (postgres) {
    // Autovacuum does this within a minute. A node then gives back the journal's room within ten seconds.
    psql(server.database, 'VACUUM');
    await sleep(11_000);
  }
  const [text, after] = [texts.reduce((sum, bytes) => sum + bytes), await tables(server)];
  const row: Row = { 'text KB': text / 1024, times: 0, packs: 0, turns: 0, journal: 0, other: 0, 'search index': 0 };
  for (const [table, bytes] of after) {
    const part = /turn_terms|indexed_turns/.test(table) ? 'search index' : /packs|turns|journal/.exec(table)?.[0];
    row[part ?? 'other'] += (bytes - (before.get(table) ?? 0)) / text;
  }
  return { ...row, times: row.packs + row.turns + row.journal + row.other };
}

/** Gives the bytes of its messages, answers, arguments and results. */
async function chat(server: Glassbox, number: number, load: string): Promise<number> {
  const { turns, pause = 1000, ...script } = LOADS[load];
  let bytes = 0;
  for (let turn = 0; turn < turns; turn++) {
    const message = prompt({ ...script, seed: Number(process.env.SEED ?? 0) + number * turns + turn });
    const sessionId = `size${String(number).padStart(12, '0')}`;
    await readEvents(`${server.url}/chat/stream`, { sessionId, message }, ({ type, content = '', ...call }) => {
      const text = /^(user_message|text_delta)$/.test(type) ? content : JSON.stringify(call.arguments ?? call.result);
      bytes += Buffer.byteLength(text ?? '');
    });
    await sleep(pause);
  }
  return bytes;
}

/** Stops the server, and gives the bytes of each table and index. SQLite's free pages count as the journal's. */
async function tables(server: Glassbox): Promise<Sizes> {
  await server.stop();
  if (postgres) {
    const sizes = "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables WHERE relname != 'nodes'";
    const rows = psql(server.database, sizes);
    return new Map([...rows.matchAll(/(\w+)\|(\d+)/g)].map(([, name, bytes]) => [name, +bytes]));
  }
  using database = new DatabaseSync(join(server.folder, 'glassbox.db'));
  const sizes = database.prepare(`SELECT name, sum(pgsize) AS bytes FROM dbstat GROUP BY name
    UNION SELECT 'journal, freed', freelist_count * page_size FROM pragma_freelist_count, pragma_page_size`);
  return new Map(sizes.all().map(({ name, bytes }) => [String(name), Number(bytes)]));
}
