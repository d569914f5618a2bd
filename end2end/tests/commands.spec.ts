// The subcommands that need no server.

import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test as base, expect } from '@playwright/test';
import { command } from '../support/command';
import { Glassbox } from '../support/glassbox';

const test = base.extend<{ glassbox: Glassbox }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  glassbox: async ({}, use) => {
    const glassbox = new Glassbox();
    glassbox.env = { XDG_DATA_HOME: glassbox.folder };
    await use(glassbox);
    await glassbox.remove();
  },
});

test('init writes settings that start, with every comment switched on too', async ({ glassbox, request }) => {
  expect(await command(glassbox, 'init')).toMatchObject({ status: 0, out: expect.stringContaining('glassbox.toml') });
  await glassbox.start();
  await glassbox.kill();

  const file = join(glassbox.folder, 'glassbox.toml');
  writeFileSync(file, readFileSync(file, 'utf8').replace(/^# /gm, ''));
  mkdirSync(join(glassbox.folder, 'notes'));
  // With no PATH, the MCP server's `npx` isn't found, and so downloads nothing.
  Object.assign(glassbox.env, { MODEL_API_KEY: 'key', PATH: glassbox.folder });
  await glassbox.start();
  const token = (await command(glassbox, 'user', 'token', 'create', 'admin', 'test')).out.trim();
  const headers = { authorization: `Bearer ${token}` };
  const tools = async (): Promise<string> => (await request.get(`${glassbox.url}/tools`, { headers })).text();
  for (const text of ['get_order', 'search_knowledge', 'npx']) await expect.poll(tools).toContain(text);
});

test('init leaves a file that is there alone', async ({ glassbox }) => {
  const file = join(glassbox.folder, 'mine.toml');
  writeFileSync(file, 'not even TOML');
  const refusal = { status: 1, error: expect.stringContaining('already there') };
  expect(await command(glassbox, 'init', '--config', 'mine.toml')).toMatchObject(refusal);
  expect(readFileSync(file, 'utf8')).toBe('not even TOML');
});

test('the manual has every command and flag of --help', async ({ glassbox }) => {
  const manual = readFileSync(join(import.meta.dirname, '../../docs/configuration.md'), 'utf8');
  const { out } = await command(glassbox, '--help');
  const names = [...out.matchAll(/^ {2}(?!help)([a-z][a-z-]+)|^ {6}(--[a-z-]+)/gm)].map((it) => it[1] ?? it[2]);
  expect(names).toEqual(expect.arrayContaining(['serve', 'init', '--config']));
  expect(names.filter((name) => !new RegExp(`\`(glassbox )?${name}[ \`]`).test(manual))).toEqual([]);
  expect((await command(glassbox, '--version')).out).toMatch(/^glassbox \d+\.\d+\.\d+\n$/);
});

test('bash completes a command from what completions prints', async ({ glassbox }) => {
  const { out } = await command(glassbox, 'completions', 'bash');
  const input = `${out}\nCOMP_WORDS=(glassbox ini); COMP_CWORD=1; _glassbox glassbox ini glassbox; echo $COMPREPLY`;
  expect(spawnSync('bash', { input, encoding: 'utf8' }).stdout).toBe('init\n');
});
