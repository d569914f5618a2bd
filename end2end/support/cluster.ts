// Two nodes on a PostgreSQL server of their own, behind nginx with the project's own configuration.

import { type ChildProcess, execFileSync, execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from './address';
import { Glassbox } from './glassbox';
import { certify, WITH_PROGRAM } from './programs';

const root: string = join(import.meta.dirname, '../..');

export class Cluster {
  readonly nodes: Glassbox[] = [new Glassbox(), new Glassbox()];
  url = '';
  private pgCtl = '';
  private postgres?: ChildProcess;
  private nginx?: ChildProcess;

  async start(settings: string): Promise<void> {
    const report = 'echo "$GLASSBOX_TEST_POSTGRES|$GLASSBOX_TEST_PG_CTL"; cat';
    const postgres = spawn(join(root, 'scripts/with-postgres'), ['sh', '-c', report], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.postgres = postgres;
    const [database, pgCtl] = String(await once(postgres.stdout, 'data'))
      .trim()
      .split('|');
    this.pgCtl = pgCtl;
    const port = await freePort();
    this.url = `https://127.0.0.1:${port}`;
    const shared = `database = "${database}"\npublic_url = "${this.url}"\nauto_titles = false\n${settings}`;
    for (const node of this.nodes) writeFileSync(join(node.folder, 'glassbox.toml'), shared);
    await Promise.all(this.nodes.map((node) => node.start()));
    await this.startProxy(port);
  }

  database(action: 'stop' | 'start'): void {
    execSync(`${this.pgCtl} ${action === 'stop' ? '-m immediate stop' : 'start'}`, { cwd: '/', stdio: 'ignore' });
  }

  /** The node that started the newest run, and the other. */
  runner(): [Glassbox, Glassbox] {
    const startedAt = (node: Glassbox): string => node.log.match(/^.*run started/gm)?.at(-1) ?? '';
    const [first, second] = this.nodes;
    return startedAt(first) > startedAt(second) ? [first, second] : [second, first];
  }

  async remove(): Promise<void> {
    this.nginx?.kill();
    for (const node of this.nodes) node.signal('SIGCONT');
    await Promise.all(this.nodes.map((node) => node.remove()));
    if (this.postgres) await Promise.all([once(this.postgres, 'exit'), this.postgres.stdin?.end()]);
  }

  private async startProxy(port: number): Promise<void> {
    const { folder } = this.nodes[0];
    certify(folder);
    const site = readFileSync(join(root, 'deploy/nginx.conf'), 'utf8')
      .replace('server 127.0.0.1:3000;', this.nodes.map((node) => `server ${new URL(node.url).host};`).join('\n'))
      .replace('listen 80', `listen 127.0.0.1:${await freePort()}`)
      .replace('listen 443', `listen 127.0.0.1:${port}`)
      .replaceAll('/etc/ssl/glassbox', folder);
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((it) => `${it}_temp_path ${it};`);
    const top = 'daemon off; master_process off; pid nginx.pid; events {}';
    writeFileSync(join(folder, 'nginx.conf'), `${top} http { access_log off; ${temporary.join(' ')}\n${site}}`);
    const command = ['nginx', 'nginx', '-p', folder, '-c', 'nginx.conf', '-e', 'nginx.log'];
    execFileSync(WITH_PROGRAM, [...command, '-t', '-q'], { stdio: 'inherit' });
    this.nginx = spawn(WITH_PROGRAM, command, { stdio: 'inherit' });
  }
}
