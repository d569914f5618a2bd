// Measures the release binary. docs/performance.md has the method. Usage: node run.ts [NAME [OPTION…]]

import { browser } from './browser.ts';
import { flat } from './flat.ts';
import { firstToken, relay } from './relay.ts';
import { size } from './size.ts';
import { soak } from './soak.ts';
import { stored } from './stored.ts';
import { wide } from './wide.ts';
import { wideAgent } from './wide-agent.ts';
import { widePage } from './wide-page.ts';

const BENCHMARKS: Record<string, (...options: string[]) => Promise<void>> = {
  browser,
  relay,
  'first-token': firstToken,
  flat,
  stored,
  size,
  wide,
  'wide-agent': wideAgent,
  'wide-page': widePage,
  soak,
};

const [asked, ...options] = process.argv.slice(2);
if (asked && !BENCHMARKS[asked]) throw new Error(`The benchmarks are: ${Object.keys(BENCHMARKS).join(', ')}.`);
for (const name of asked ? [asked] : Object.keys(BENCHMARKS).filter((name) => name !== 'soak')) {
  await BENCHMARKS[name](...options);
}
process.exit();
