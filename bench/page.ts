// Opens a chat page in Chromium, sends one message, and measures the main thread until the answer is shown.

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import puppeteer, { type Browser } from 'puppeteer-core';
import { endMark } from './corpus.ts';
import type { Row } from './figures.ts';
import { type Model, prompt, type Script } from './model.ts';

export function launch(): Promise<Browser> {
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  return puppeteer.launch({
    // Inspecting the network would charge each page for every chunk that it reads.
    networkEnabled: false,
    defaultViewport: { width: 1280, height: 800 },
    executablePath: process.env.CHROMIUM,
    protocolTimeout: 600_000,
    args: process.getuid?.() === 0 ? [...args, '--no-sandbox'] : args,
  });
}

/** Runs in the page: counts the frames in which the DOM changed, and keeps the longest task over 50 ms. */
function watch(): { updates: number; longest: number } {
  const seen = { updates: 0, longest: 0, last: 0 };
  new MutationObserver(() => {
    if (performance.now() - seen.last > 16) [seen.updates, seen.last] = [seen.updates + 1, performance.now()];
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
  new PerformanceObserver((tasks) => {
    seen.longest = Math.max(seen.longest, ...tasks.getEntries().map((task) => task.duration));
  }).observe({ type: 'longtask' });
  return seen;
}

/** Runs in the page. Text in a script is data, not yet shown; the peers' copy goes, so that polling costs them less. */
function shows(mark: string): boolean {
  document.querySelector('#root + script#history')?.remove();
  const count = (node: Node): number => (node.textContent ?? '').split(mark).length - 1;
  return count(document.body) > [...document.querySelectorAll('body script')].reduce((sum, it) => sum + count(it), 0);
}

function assetBytes(): number {
  const all = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
  return all.filter(({ name }) => /\.(js|wasm|css)$/.test(name)).reduce((sum, it) => sum + it.encodedBodySize, 0);
}

/** `opensWith` is the seed of the answer that the page must show to count as open. */
export async function measure(
  browser: Browser,
  model: Model,
  url: string,
  script: Script,
  opensWith?: number,
): Promise<Row> {
  const page = await (await browser.createBrowserContext()).newPage();
  page.setDefaultTimeout(180_000);
  const devtools = await page.createCDPSession();
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const cpuMs = async (): Promise<number> =>
    1000 *
    Number((await devtools.send('Performance.getMetrics')).metrics.find((it) => it.name === 'TaskDuration')?.value);
  const shown = (seed: number) => page.waitForFunction(shows, { polling: 50 }, endMark(seed));

  const opening = performance.now();
  await page.goto(url, { waitUntil: 'domcontentloaded' });
  await page.waitForSelector(`${url.includes('/c/') ? 'html[data-hydrated]' : ''} textarea[name=message]`);
  if (opensWith !== undefined) await shown(opensWith);
  await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
  const openMs = performance.now() - opening;

  const opened = (await page.evaluate(assetBytes)) / 1024;
  await page.focus('textarea[name=message]');
  await page.keyboard.sendCharacter(prompt(script));
  await sleep(500);
  const seen = await page.evaluateHandle(watch);
  const [before, started, answered] = [await cpuMs(), performance.now(), once(model, 'answered')];
  await page.keyboard.press('Enter');
  await answered;
  await shown(script.seed);
  const [seconds, after] = [(performance.now() - started) / 1000, await cpuMs()];
  const { updates, longest } = await seen.jsonValue();
  const row = { 'open ms': openMs, 'CPU ms': after - before, 'updates a second': updates / seconds };
  const assets = (await page.evaluate(assetBytes)) / 1024;
  await page.browserContext().close();
  return { ...row, 'longest task over 50 ms': longest, 'KB to open': opened, 'KB with the answer': assets };
}
