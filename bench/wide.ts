// Each stored feature through the JSON API and the command line, at a usual size and at ten times that.

import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dice, times, transcript, VOCABULARY } from './corpus.ts';
import { atBothSizes, type Row, timed } from './figures.ts';
import { Model, prompt } from './model.ts';
import { Glassbox, newPostgres, postgres, psql } from './servers.ts';

const below = dice(Number(process.env.SEED ?? 11));
const image = (bytes: number): Buffer<ArrayBuffer> =>
  Buffer.concat([Buffer.from('89504e47', 'hex'), randomBytes(bytes)]);

export async function wide(): Promise<void> {
  const model = await Model.start();
  await atBothSizes((scale) => measure(model, scale));
}

async function measure(model: Model, scale: number): Promise<Row> {
  const [server, row] = [await new Glassbox(model, { tools: ['read'] }).start(), {} as Row];
  const get = async (name: string, path: string) => (row[name] = await timed(() => server.ask(path)));
  const at = (id: string): string => `/api/conversations/${id}`;
  const command = (id: string, body: object) => server.ask(`${at(id)}/commands`, JSON.stringify(body));
  const many = (count: number, work: () => Promise<unknown>) =>
    Promise.all(
      times(20, async () => {
        for (let done = 0; done < count / 20; done++) await work();
      }),
    );
  /** Times something slow, and the longest that it and its packing keep another conversation's commit waiting. */
  const once = async <T>(name: string, work: () => Promise<T>, packingMs = 300): Promise<T> => {
    let [longest, until] = [0, Infinity];
    const bystander = (async () => {
      while (performance.now() < until) {
        longest = Math.max(
          longest,
          await timed(() => command('bystander', { type: 'switch_tool', tool: 'read', on: false }), 1),
        );
        await sleep(10);
      }
    })();
    const started = performance.now();
    const result = await work();
    [row[name], until] = [performance.now() - started, performance.now() + packingMs];
    await bystander;
    row[`${name}: others wait`] = longest;
    return result;
  };

  await many(1000 * scale, () => server.store(transcript(below, 2)));
  await sleep(1000);
  // Autovacuum does this within a minute.
  if (postgres) psql(server.database, 'ANALYZE');
  await get('list 1,000 conversations', '/api/conversations');
  await get('list: a late page', `/api/conversations?after=false.${Date.now() - 3000}.z`);
  await get('search: a common word', `/api/search?q=${VOCABULARY.prose[0]}`);
  await get('search: no match', '/api/search?q=zzzz');

  const file = transcript(below, 500 * scale);
  const long = await once('import 1,000 messages', () => server.store(file), 1000 * scale);
  await get('open at the end', `/c/${long}`);
  await get('open near the start', `/c/${long}/at/20`);
  await get('the next page there', `${at(long)}/turns?turn=20&ahead=10`);
  await get('inspect a turn there', `${at(long)}/turns/20/report`);
  await get('export as JSON', `${at(long)}/export/json`);
  await get('export as Markdown', `${at(long)}/export/markdown`);
  await get('feed from the start', `${at(long)}/events?after=0&follow=false`);
  await get('feed of the last ten', `${at(long)}/events?after=${500 * scale - 10}&follow=false`);
  const edited = JSON.parse(
    await once('edit near the start', () => command(long, { type: 'edit', turn: 20, message: 'Hi' })),
  );
  let flips = 0;
  row['switch between those branches'] = await timed(() =>
    command(long, { type: 'show_branch', turn: flips++ % 2 ? edited.after + 3 : 20 }),
  );
  await command(long, { type: 'file', change: { deleted: true } });
  await once('erase it', () => command(long, { type: 'erase' }));

  const bushy = await server.store(transcript(below, 50 * scale, () => null));
  await get('open one of 50 versions', `/c/${bushy}`);
  row['switch version'] = await timed(() => command(bushy, { type: 'show_branch', turn: 1 + 2 * flips++ }));

  await server.send('run', prompt({ shape: 'calls', tokens: 20 * scale, tool: 'read', reply: 400, rate: 0, seed: 1 }));
  await get('inspect 20 calls', `${at('run')}/turns/2/report`);

  const upload = (bytes: number) => server.ask(`${at('run')}/files?name=a.png`, image(bytes));
  await many(500 * scale, () => upload(100));
  row['upload beside 500 files'] = await timed(() => upload(100));
  row['upload 400 KB'] = await timed(() => upload(400_000 * scale));
  const { url } = JSON.parse(await upload(400_000 * scale));
  row['serve it'] = await timed(async () => (await fetch(server.url + url)).arrayBuffer());

  row.backup = await timed(() => server.run('backup', join(server.folder, 'backup')), 1);
  row.check = await timed(() => server.run('check'), 1);
  await server.stop();
  if (postgres) row['migrate-to, with 10,000 messages'] = await migrate(model, scale);
  return row;
}

async function migrate(model: Model, scale: number): Promise<number> {
  const source = await new Glassbox(model, { onSqlite: true }).start();
  for (let stored = 0; stored < 100 * scale; stored++) await source.store(transcript(below, 50));
  await sleep(1000);
  await source.stop();
  const target = newPostgres();
  return timed(() => source.run('migrate-to', target), 1);
}
