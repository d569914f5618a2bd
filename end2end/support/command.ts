// Runs one of the binary's subcommands to its end.

import { execFile } from 'node:child_process';
import { binary, type Glassbox } from './glassbox';

export interface Ran {
  status: number | null;
  out: string;
  error: string;
}

/** Runs it in a server's folder and with its variables, whether or not that server is running. */
export function command(glassbox: Glassbox, ...args: string[]): Promise<Ran> {
  const options = { cwd: glassbox.folder, env: { ...process.env, ...glassbox.env } };
  return new Promise((resolve) => {
    const child = execFile(binary, args, options, (_, out, error) => resolve({ status: child.exitCode, out, error }));
  });
}
