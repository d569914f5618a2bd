// Programs from outside the project.

import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

export const WITH_PROGRAM: string = join(import.meta.dirname, '../../scripts/with-program');

/** The script of an official MCP server. */
export function mcpServer(name: 'everything' | 'filesystem'): string {
  return join(import.meta.dirname, `../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
}

/** Writes a self-signed certificate for 127.0.0.1 and `model.test`, and its key, into a folder, and gives their paths. */
export function certify(folder: string, issuer = 'tests'): { cert: string; key: string } {
  mkdirSync(folder, { recursive: true });
  const [cert, key] = [join(folder, 'fullchain.pem'), join(folder, 'privkey.pem')];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${issuer}
    -addext subjectAltName=IP:127.0.0.1,DNS:model.test -addext basicConstraints=CA:FALSE`.split(/\s+/);
  execFileSync(WITH_PROGRAM, ['openssl', 'openssl', ...request, '-keyout', key, '-out', cert], { stdio: 'pipe' });
  return { cert, key };
}
