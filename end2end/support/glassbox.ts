// Runs the binary with a settings file and a database of its own.

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { printedAddress } from './address';

export const binary: string = resolve(process.env.GLASSBOX ?? join(import.meta.dirname, '../../target/debug/glassbox'));

export class Glassbox {
  readonly folder: string = mkdtempSync(join(tmpdir(), 'glassbox-'));
  url = 'http://127.0.0.1:0';
  /** Further flags and variables for the next start. */
  flags: string[] = [];
  env: NodeJS.ProcessEnv = {};
  /** All that it has written to standard error. */
  log = '';
  /** All that it has written to standard output. */
  printed = '';
  private child?: ChildProcess;

  /** Starts it, on the same address as before if it has run already. */
  async start(settings?: string): Promise<void> {
    if (settings !== undefined) {
      const titles = settings.includes('auto_titles') ? '' : 'auto_titles = false';
      writeFileSync(join(this.folder, 'glassbox.toml'), `database = "sqlite://glassbox.db"\n${titles}\n${settings}`);
    }
    const listen = ['--listen', new URL(this.url).host];
    const child = spawn(binary, [...listen, ...this.flags], {
      cwd: this.folder,
      env: { ...process.env, ...this.env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.child = child;
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.log += text;
      if (text.includes('ERROR')) process.stderr.write(text);
    });
    child.stdout.on('data', (text: Buffer) => {
      this.printed += text;
    });
    this.url = await printedAddress(child, () => this.log);
  }

  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    if (this.child?.kill(signal)) await once(this.child, 'exit');
  }

  async remove(): Promise<void> {
    await this.kill('SIGTERM');
    rmSync(this.folder, { recursive: true, force: true });
  }
}
