// What a conversation costs in Chromium, beside the peers' pages. SEED changes the answers.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { build } from 'esbuild';
import { SHAPES, type Shape } from './corpus.ts';
import { print, type Row } from './figures.ts';
import { Model, prompt } from './model.ts';
import { launch, measure } from './page.ts';
import { Glassbox, Peer } from './servers.ts';

const PEERS: string[] = ['streamdown', 'assistant-ui'];
const THREAD_TURNS = 500;

async function buildPeers(): Promise<void> {
  const outdir = join(import.meta.dirname, 'dist');
  const entryPoints = PEERS.map((name) => join(import.meta.dirname, `peers/${name}.tsx`));
  const define = { 'process.env.NODE_ENV': '"production"' };
  const built = await build({ entryPoints, outdir, define, bundle: true, minify: true, format: 'esm', write: false });
  mkdirSync(outdir, { recursive: true });
  for (const { path, contents } of built.outputFiles) writeFileSync(`${path}.br`, brotliCompressSync(contents));
}

export async function browser(...scenes: string[]): Promise<void> {
  await buildPeers();
  const [model, chromium] = [await Model.start(), await launch()];
  const [peer, ours] = [await new Peer(model).start(), await new Glassbox(model).start()];
  for (const scene of scenes.length ? scenes : [...SHAPES, 'thread']) {
    const [shape, tokens, turns] = scene === 'thread' ? ['mixed', 1000, THREAD_TURNS] : [scene, 4000, 0];
    const script = { shape: shape as Shape, tokens, rate: 400, seed: 1e6 + Number(process.env.SEED ?? 0) };
    const open = (url: string) => measure(chromium, model, url, script, turns ? turns - 1 : undefined);
    const rows: Record<string, Row> = {};
    for (const page of PEERS) rows[page] = await open(`${peer.url}/page/${page}/${turns}`);
    for (let seed = 0; seed < Math.max(turns, 1); seed++) {
      await ours.send(scene, prompt({ shape: 'mixed', tokens: turns ? 300 : 1, rate: 0, seed }));
    }
    rows.Glassbox = await open(`${ours.url}/c/${scene}`);
    print(`${tokens} tokens of ${shape} at 400 a second, after ${2 * turns} messages`, rows);
  }
  await Promise.all([chromium.close(), peer.stop(), ours.stop()]);
}
