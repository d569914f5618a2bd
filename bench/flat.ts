// Whether a token costs the same in a long answer as in a short one, and what many busy calls cost the page.

import { join } from 'node:path';
import { SHAPES } from './corpus.ts';
import { print, type Row } from './figures.ts';
import { Model, type Script } from './model.ts';
import { launch, measure } from './page.ts';
import { Glassbox } from './servers.ts';

export async function flat(...shapes: string[]): Promise<void> {
  const [model, chromium, rows] = [await Model.start(), await launch(), {} as Record<string, Row>];
  const program = JSON.stringify([join(import.meta.dirname, 'progress.ts')]);
  const settings = `[mcp.progress]\ncommand = ${JSON.stringify(process.execPath)}\nargs = ${program}\napproval = "never"`;
  const ours = await new Glassbox(model, { settings }).start();
  const play = async (name: string, script: Script, count: number): Promise<void> => {
    const before = ours.cpuMs();
    const page = await measure(chromium, model, `${ours.url}/c/${script.shape}${script.tokens}`, script);
    rows[name] = {
      'page µs each': (page['CPU ms'] * 1000) / count,
      'server µs each': ((ours.cpuMs() - before) * 1000) / count,
      'longest task over 50 ms': page['longest task over 50 ms'],
    };
  };
  for (const shape of (shapes.length ? shapes : [...SHAPES, 'argument', 'calls']) as Script['shape'][]) {
    if (shape === 'calls') {
      await play('50 calls, 5,000 reports', { shape, tokens: 50, rate: 0, seed: 1, tool: 'work' }, 5000);
      continue;
    }
    const [short, rate] = shape === 'argument' ? [10_000, 5000] : [4000, 2000];
    for (const tokens of [short, 10 * short])
      await play(`${shape}, ${tokens} tokens`, { shape, tokens, rate, seed: 1 }, tokens);
  }
  print('CPU for each token or report', rows);
  await Promise.all([chromium.close(), ours.stop()]);
}
