// Runs examples/embedded, as cargo-leptos built it, in place of the binary.

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { printedAddress } from '../support/address';
import { test as base } from '../support/fixtures';

const target: string = join(import.meta.dirname, '../../examples/embedded/target');

class Bookshop {
  url = 'http://127.0.0.1:0';
  readonly folder: string = mkdtempSync(join(tmpdir(), 'bookshop-'));
  private child?: ChildProcess;

  constructor(private readonly model: string) {}

  /** Starts it, on the same address as before if it has run already. */
  async start(): Promise<void> {
    const env = {
      LEPTOS_OUTPUT_NAME: 'bookshop',
      LEPTOS_SITE_ROOT: join(target, 'site'),
      LEPTOS_SITE_ADDR: new URL(this.url).host,
      MODEL: 'ollama/scripted',
      OLLAMA_HOST: this.model,
    };
    const child = spawn(join(target, 'debug/bookshop'), {
      cwd: this.folder,
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    this.child = child;
    this.url = await printedAddress(child);
  }

  async stop(): Promise<void> {
    if (this.child?.kill()) await once(this.child, 'exit');
  }
}

export const test = base.extend<{ bookshop: Bookshop }>({
  bookshop: async ({ services }, use) => {
    const bookshop = new Bookshop(services.url);
    await bookshop.start();
    await use(bookshop);
    await bookshop.stop();
    rmSync(bookshop.folder, { recursive: true, force: true });
  },
  baseURL: ({ bookshop }, use) => use(bookshop.url),
});

/** Goes to one of the shop's pages, and waits until it is live. */
export async function visit(page: Page, path: string): Promise<void> {
  await page.goto(path);
  await page.waitForSelector('main[data-live]');
}
