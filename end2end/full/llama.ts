// Gives tests a real language model: the one that `scripts/real-model` serves, or any at REAL_MODEL_URL.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../support/address';
import { test as base } from '../support/fixtures';

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  model: async ({}, use) => {
    const table = (url: string) => `[model]\nprovider = "openai-compatible"\nbase_url = "${url}"\nname = "smollm2"`;
    if (process.env.REAL_MODEL_URL) return use(table(process.env.REAL_MODEL_URL));

    const port = await freePort();
    const url = `http://127.0.0.1:${port}/v1`;
    const server = spawn(join(import.meta.dirname, '../../scripts/real-model'), [String(port)]);
    process.once('exit', () => server.kill());
    let log = '';
    for (const output of [server.stdout, server.stderr]) output.on('data', (data) => (log += data));
    while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
      if (server.exitCode !== null || server.signalCode) throw new Error(`The model did not start:\n${log}`);
      await sleep(100);
    }
    await use(table(url));
    if (server.kill()) await once(server, 'exit');
  },
});
