// Starts Glassbox or the peers' server, and talks to each in its own protocol. Costs are read from Linux's /proc.

import { type ChildProcess, execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Model } from './model.ts';

const binary: string = resolve(process.env.GLASSBOX ?? join(import.meta.dirname, '../target/release/glassbox'));
process.setMaxListeners(0);

export interface Event {
  type: string;
  seq: number;
  content?: string;
  delta?: string;
  status?: string;
  arguments?: unknown;
  result?: unknown;
}

/** Reads server-sent events until the stream ends, or until `each` says to hang up. */
export function readEvents(url: string, body: object | undefined, each: (event: Event) => unknown): Promise<void> {
  return new Promise((done) => {
    const options = { method: body ? 'POST' : 'GET', agent: false, headers: { 'content-type': 'application/json' } };
    const call = request(url, options, (response) => {
      let rest = '';
      response
        .setEncoding('utf8')
        .on('close', done)
        .on('error', () => done());
      response.on('data', (data: string) => {
        const lines = (rest + data).split('\n');
        rest = lines.pop() ?? '';
        if (lines.some((line) => line.startsWith('data: {') && each(JSON.parse(line.slice(6))) === true))
          call.destroy();
      });
    });
    call.on('error', () => done()).end(body && JSON.stringify(body));
  });
}

export abstract class Server {
  url = '';
  /** From starting the process until it answered. */
  startMs = 0;
  private child?: ChildProcess;

  protected abstract command(address: string): string[];

  /** The path and body that send a message. */
  protected abstract message(conversation: string, text: string): [string, object];

  async start(): Promise<this> {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const address = `127.0.0.1:${(probe.address() as AddressInfo).port}`;
    await once(probe.close(), 'close');
    const [[program, ...words], started] = [this.command(address), performance.now()];
    const child = spawn(program, words, { stdio: ['ignore', 'ignore', 'inherit'] });
    [this.child, this.url] = [child, `http://${address}`];
    process.on('exit', () => child.kill('SIGKILL'));
    while (!(await fetch(`${this.url}/healthz`).catch(() => undefined))?.ok) {
      if (child.exitCode !== null) throw new Error(`${program} did not start`);
      await sleep(2);
    }
    this.startMs = performance.now() - started;
    return this;
  }

  async stop(): Promise<void> {
    if (this.child?.kill()) await once(this.child, 'exit');
  }

  /** Gives the answer's text, and tells its length as it grows. */
  async send(conversation: string, text: string, grew: (length: number) => void = () => {}): Promise<string> {
    const [path, body] = this.message(conversation, text);
    let answer = '';
    await readEvents(this.url + path, body, ({ type, content, delta }) => {
      if (type !== 'text_delta' && type !== 'text-delta') return;
      answer += content ?? delta;
      grew(answer.length);
    });
    return answer;
  }

  cpuMs(): number {
    const fields = this.proc('stat').split(') ')[1].split(' ');
    return (Number(fields[11]) + Number(fields[12])) * 10;
  }

  /** Resident memory: `HWM` at its peak, or `RSS` now. */
  memoryMb(when: 'HWM' | 'RSS'): number {
    return Number(new RegExp(`Vm${when}:\\s+(\\d+)`).exec(this.proc('status'))?.[1]) / 1024;
  }

  openFiles(): number {
    return readdirSync(`/proc/${this.child?.pid}/fd`).length;
  }

  private proc(file: string): string {
    return readFileSync(`/proc/${this.child?.pid}/${file}`, 'utf8');
  }
}

/** On SQLite, or under scripts/with-postgres on a new database there. */
export class Glassbox extends Server {
  readonly folder: string;
  /** Its address, as the settings give it. */
  readonly database: string = '';

  /** A second node takes the first one's folder. */
  constructor(
    model: Model,
    { settings = '', folder = '', tools = ['lookup', 'broken'], hasModel = true, onSqlite = !postgres } = {},
  ) {
    super();
    this.folder = folder || mkdtempSync(join(tmpdir(), 'glassbox-bench-'));
    if (folder) return;
    process.on('exit', () => rmSync(this.folder, { recursive: true, force: true }));
    this.database = onSqlite ? 'sqlite://glassbox.db' : newPostgres();
    const tool = (name: string): string => `[[http_tools]]
      name = "${name}"\ndescription = "Looks up a key."\nmethod = "POST"\nurl = "${model.url}/${name}"\napproval = "never"
      parameters = { type = "object", properties = { key = { type = "string" } } }`;
    const limits = '[limits]\nruns_per_minute = 1000000\nlive_runs = 100000';
    const scripted = hasModel ? `[model]\nbase_url = "${model.url}/v1"\nname = "scripted"` : '';
    const weather = `[weather]\ngeocoding_url = "${model.url}"\nforecast_url = "${model.url}"`;
    const file = [`database = "${this.database}"`, limits, scripted, weather, ...tools.map(tool), settings];
    writeFileSync(join(this.folder, 'glassbox.toml'), file.join('\n'));
  }

  /** The body of a reply that must succeed. */
  async ask(path: string, body?: BodyInit): Promise<string> {
    const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
    const response = await fetch(this.url + path, body ? post : {});
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.text();
  }

  /** Imports an export, and gives the new conversation's id. */
  async store(file: string): Promise<string> {
    return JSON.parse(await this.ask('/api/import', file)).sessionId;
  }

  /** Runs a subcommand with its settings. */
  async run(...words: string[]): Promise<void> {
    await promisify(execFile)(binary, ['--config', join(this.folder, 'glassbox.toml'), ...words]);
  }

  protected command(address: string): string[] {
    return [binary, '--config', join(this.folder, 'glassbox.toml'), '--listen', address, '--log', 'error'];
  }

  protected message(sessionId: string, message: string): [string, object] {
    return ['/chat/stream', { sessionId, message }];
  }
}

export const postgres: string | undefined = process.env.GLASSBOX_TEST_POSTGRES;

export function psql(url: string, statement: string): string {
  return execFileSync('psql', [url, '-qAtc', statement], { encoding: 'utf8' });
}

export function newPostgres(): string {
  if (!postgres) throw new Error('This needs scripts/with-postgres.');
  const name = `bench_${Date.now()}`;
  psql(postgres, `CREATE DATABASE ${name}`);
  return postgres.replace(/[^/]*$/, name);
}

/** The AI SDK on Node, which also serves the peers' pages. */
export class Peer extends Server {
  private readonly model: Model;

  constructor(model: Model) {
    super();
    this.model = model;
  }

  protected command(address: string): string[] {
    return [process.execPath, join(import.meta.dirname, 'peers/server.ts'), address.split(':')[1], this.model.url];
  }

  protected message(id: string, text: string): [string, object] {
    return ['/api/chat', { id, messages: [{ id, role: 'user', parts: [{ type: 'text', text }] }] }];
  }
}
