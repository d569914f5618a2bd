// Where a program that a test starts will listen, or does.

import type { ChildProcessByStdio } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import type { Readable } from 'node:stream';

/** Has a server listen on loopback, and gives its port. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

export async function freePort(): Promise<number> {
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), 'close');
  return port;
}

/** The address that a program prints first. If it prints none, the error has its `log`. */
export async function printedAddress(
  child: ChildProcessByStdio<null, Readable, Readable | null>,
  log = () => '',
): Promise<string> {
  const [printed] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  const address = /http:\S+/.exec(String(printed));
  if (!address) throw new Error(`${child.spawnfile} did not start: ${printed} ${log()}`);
  return address[0];
}
