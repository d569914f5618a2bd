// What the agent reads and works on, at a usual size and at ten times that: flows, documents, results and histories.

import { dice, times, zipf } from './corpus.ts';
import { atBothSizes, type Row, timed } from './figures.ts';
import { Model, prompt } from './model.ts';
import { launch } from './page.ts';
import { Glassbox, readEvents } from './servers.ts';

const below = dice(Number(process.env.SEED ?? 13));

export async function wideAgent(): Promise<void> {
  const model = await Model.start();
  await atBothSizes(async (scale) => ({ ...(await requirements(model, scale)), ...(await reading(model, scale)) }));
}

async function requirements(model: Model, scale: number): Promise<Row> {
  const server = await new Glassbox(model, { hasModel: false }).start();
  const post = (path: string, body: object) => server.ask(`/api/ui-chat/${path}`, JSON.stringify(body));
  const say = (input: string, sessionId = 'asking') => post('chat', { sessionId, input });
  const file = async (sessionId: string): Promise<string> => {
    const act = (componentType: string, payload: object) =>
      post('action', { sessionId, action: { componentType, payload } });
    const texts = { title: zipf(below, 6), description: zipf(below, 60), acceptanceCriteria: zipf(below, 30) };
    await say(`new requirement: ${texts.title}`, sessionId);
    await act('selection', { type: 'select', selectedId: 'functional' });
    await act('form', { type: 'submit', formData: { ...texts, priority: 'P1' } });
    return act('confirmation', { type: 'confirm', confirmed: true });
  };
  for (let round = 0; round < 10 * scale; round++) await Promise.all(times(20, (at) => file(`filing-${at}`)));
  const id = /REQ-\d+-\d+/.exec(await file('asking'))?.[0];
  const row: Row = { 'file a requirement beside 200': await timed(() => file('asking')) };
  for (const words of ['list requirements', `find requirements about ${zipf(below, 2)}`])
    row[words.split(' ')[0]] = await timed(() => say(words));
  for (const verb of ['show', 'similar', 'analyse', 'report']) row[verb] = await timed(() => say(`${verb} ${id}`));
  await server.stop();
  return row;
}

async function reading(model: Model, scale: number): Promise<Row> {
  const [tool, row] = [`rows_${500 * scale}`, {} as Row];
  const server = await new Glassbox(model, { tools: [tool] }).start();
  const upload = (file: BodyInit) => timed(() => server.ask('/api/conversations/files/files?name=a', file));
  row['upload a CSV of 500 rows'] = await upload(times(500 * scale, () => `${zipf(below, 4)},1\r\n`).join(''));
  row['upload a PDF of 10 pages'] = await upload(await pdf(10 * scale));

  let number = 0;
  const call = prompt({ shape: 'calls', tokens: 1, tool, rate: 0, seed: 1 });
  row['a run with 500 rows to mask'] = await timed(() => server.send(`masked-${number++}`, call));

  const messages = times(100 * scale + 1, (at) => ({
    id: `${at}`,
    role: at % 2 ? 'assistant' : 'user',
    content: zipf(below, 30),
  }));
  const input = () => ({ threadId: `thread-${number++}`, runId: 'run', messages, tools: [], context: [] });
  row['an AG-UI run that brings 100 messages'] = await timed(async () => {
    let last = '';
    await readEvents(`${server.url}/ag-ui`, input(), ({ type }) => (last = type));
    if (last !== 'RUN_FINISHED') throw new Error(`The run ended with “${last}”.`);
  });
  await server.stop();
  return row;
}

async function pdf(pages: number): Promise<Buffer<ArrayBuffer>> {
  await using browser = await launch();
  const page = await browser.newPage();
  await page.setContent(times(pages, () => `<p style="break-after: page">${zipf(below, 300)}</p>`).join(''));
  return Buffer.from(await page.pdf());
}
