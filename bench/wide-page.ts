// Each feature of the page, from the person's action until its result is painted, at a usual size and at ten times that.
// Rastering is on other threads, and isn't counted.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KeyInput, Page } from 'puppeteer-core';
import { answer, dice, times, transcript, zipf } from './corpus.ts';
import { atBothSizes, percentile } from './figures.ts';
import { Model, prompt } from './model.ts';
import { launch } from './page.ts';
import { Glassbox } from './servers.ts';

/** The first go also fetches the page's modules, and so is seldom the median. */
const GOES = 3;
const BOX = 'textarea[name=message]';
const below = dice(Number(process.env.SEED ?? 13));
const words = (count: number): string => zipf(below, count);

export async function widePage(...scenes: string[]): Promise<void> {
  const [model, chromium] = [await Model.start(), await launch()];
  await atBothSizes(async (scale) => {
    const tools = ['read', ...times(30 * scale, (at) => `tool_${at}`)];
    const server = await new Glassbox(model, { tools, settings: formTool(model, 5 * scale) }).start();
    const context = await chromium.createBrowserContext();
    await context.setPermission(server.url, { permission: { name: 'clipboard-write' }, state: 'granted' });
    const person = new Person(await context.newPage(), server);
    for (const scene of scenes.length ? scenes : Object.keys(SCENES)) {
      await person.visit();
      for (let go = 0; go < GOES; go++) await SCENES[scene](person, scale);
    }
    await Promise.all([context.close(), server.stop()]);
    return Object.fromEntries(Object.entries(person.took).map(([name, all]) => [name, percentile(all, 0.5)]));
  });
  await chromium.close();
}

/** A tool whose shortcut shows a form. */
function formTool(model: Model, fields: number): string {
  const names = times(fields, (at) => `field_${at}`);
  const choices = `, enum = ${JSON.stringify(times(30, (at) => `choice ${at}`))}`;
  const properties = names.map((name, at) => `${name} = { type = "string"${at % 5 === 4 ? choices : ''} }`);
  return `[[http_tools]]\nname = "fill"\ndescription = "Takes fields."\nmethod = "POST"\nurl = "${model.url}/fill"
    parameters = { type = "object", required = ${JSON.stringify(names)}, properties = { ${properties} } }`;
}

/** Runs in the page. Gives the time from the next input to the end of the frame in which `selector` finds new content. */
function stopwatch(selector: string): { took: Promise<number> } {
  const look = (): string => {
    const found = selector ? [...document.querySelectorAll(selector)] : [];
    return found.length ? `${found.length} ${found[0].textContent} ${found.at(-1)?.textContent}` : '';
  };
  const [before, listening] = [look(), new AbortController()];
  const took = new Promise<number>((done, fail) => {
    setTimeout(() => fail(new Error(`Nothing new at ${selector}`)), 20_000);
    const start = ({ timeStamp }: Event): void => {
      const frame = (): unknown =>
        selector && [before, ''].includes(look())
          ? requestAnimationFrame(frame)
          : setTimeout(() => done(performance.now() - timeStamp));
      listening.abort();
      requestAnimationFrame(frame);
    };
    for (const type of ['pointerup', 'keydown', 'beforeinput', 'change', 'wheel'])
      addEventListener(type, start, { capture: true, passive: true, signal: listening.signal });
  });
  return { took };
}

class Person {
  readonly took: Record<string, number[]> = {};
  readonly page: Page;
  readonly server: Glassbox;

  constructor(page: Page, server: Glassbox) {
    [this.page, this.server] = [page, server];
  }

  async visit(): Promise<void> {
    await this.page.goto(this.server.url);
    await this.page.waitForSelector(`html[data-hydrated] ${BOX}`);
  }

  /** With no `result`, the next frame has it. With no `name`, the time isn't kept. */
  async time(name: string, result: string, act: () => Promise<unknown>): Promise<void> {
    if (name) await sleep(100);
    const watch = await this.page.evaluateHandle(stopwatch, result);
    await act();
    const took = await watch.evaluate(({ took }) => took);
    if (name) this.took[name] = [...(this.took[name] ?? []), took];
  }

  async click(name: string, target: string, result: string): Promise<void> {
    await this.page.waitForSelector(target, { visible: true });
    await this.time(name, result, () => this.page.click(target));
  }

  press(name: string, key: KeyInput, result = ''): Promise<void> {
    return this.time(name, result, () => this.page.keyboard.press(key));
  }

  async type(name: string, field: string, text: string, result = ''): Promise<void> {
    await this.page.focus(field);
    await this.time(name, result, () => this.page.keyboard.sendCharacter(text));
  }

  async startAfresh(): Promise<void> {
    await this.click('', '.gb-sidebar > a[href="/"]', '');
    await this.page.waitForSelector(`.gb-chat[data-empty] ${BOX}`);
  }

  /** Opens a conversation from the list, which is read again when the window gets the focus. */
  async open(name: string, id: string, result: string): Promise<void> {
    await this.startAfresh();
    await this.page.evaluate(() => dispatchEvent(new Event('focus')));
    await this.click(name, `#gb-listing-${id} a`, result);
  }

  /** Opens a conversation whose one answer is `part`. */
  async show(name: string, part: object, result: string): Promise<void> {
    const file = JSON.parse(transcript(below, 1));
    file.turns[0].parts = [part];
    await this.open(name, await this.server.store(JSON.stringify(file)), result);
  }
}

function shown(component: object): object {
  return { component: { component: { id: 'shown', title: words(3), ...component }, state: 'closed', origin: 'model' } };
}

const SCENES: Record<string, (person: Person, scale: number) => Promise<void>> = {
  async thread(person, scale) {
    const { page, server } = person;
    const file = transcript(below, 100 * scale);
    const id = await person.server.store(file);
    await person.open('open 200 messages', id, '.gb-turn');
    await page.hover('.gb-scroll');
    for (let pages = 0; pages < 4; pages++)
      await person.time('scroll back a page', '.gb-turn', () => page.mouse.wheel({ deltaY: -100_000 }));

    const sought = JSON.parse(file).turns[21].input.message.split(' ').slice(0, 8).join(' ');
    while (!(await server.ask(`/api/search?q=${sought}`)).includes(id)) await sleep(100);
    await page.keyboard.down('Control');
    await person.press('open the palette', 'k', '.gb-palette[open]');
    await page.keyboard.up('Control');
    await person.type('search', '.gb-palette input', sought, '.gb-palette mark');
    await person.press('jump to the match', 'Enter', '[data-marked]');

    await person.open('', await person.server.store(transcript(below, 50 * scale, () => null)), '.gb-turn');
    await person.click('switch among 50 versions', '[aria-label="Previous version"]', '.gb-versions');
  },

  async draft(person, scale) {
    const { page, server } = person;
    await person.startAfresh();
    const draft = times(100 * scale, () => words(40)).join('\n');
    await page.evaluate((text) => navigator.clipboard.writeText(text), draft.slice(0, 19_900 * scale));
    await page.focus(BOX);
    await person.time('paste 20,000 characters', '', () => page.keyboard.press('Insert', { commands: ['Paste'] }));
    for (const key of ['a', 'b', 'c'] as const) await person.press('type after them', key);
    await person.press('send them', 'Enter', '.gb-said');

    await person.startAfresh();
    const [files, picture] = [times(scale, (at) => join(server.folder, `${at}.png`)), await page.screenshot()];
    for (const file of files) writeFileSync(file, Buffer.concat([picture, Buffer.from(words(60_000))]));
    const picker = await page.$('.gb-composer input[type=file]').then((it) => it?.toElement('input'));
    const last = `.gb-draft-files li:nth-child(${scale}) img`;
    await person.time('attach an image of 400 KB', last, async () => picker?.uploadFile(...files));
    await page.focus(BOX);
    await person.press('send it', 'Enter', '.gb-turn img');
  },

  async table(person, scale) {
    const rows = times(1000 * scale, (at) => [`R-${at}`, words(4), words(1), below(1e5), `$${below(999)}`, words(2)]);
    const table = { type: 'table', selectable: true, columns: times(6, (at) => `Column ${at}`), rows };
    await person.show('show a table of 1,000 rows', shown(table), 'tbody');
    await person.click('sort it by text', 'th:nth-child(2) button', 'tbody');
    await person.click('sort it by amount', 'th:nth-child(5) button', 'tbody');
    await person.type('filter it', '.gb-ui-toolbar input', 'ab', '.gb-ui-pager');
    await person.click('turn its page', '[aria-label="Next page"]', 'tbody');
  },

  async chart(person, scale) {
    for (const kind of ['line', 'bar']) {
      const series = times(3, (at) => ({ name: `Series ${at}`, values: times(200 * scale, () => below(1000)) }));
      const chart = { type: 'chart', kind, labels: times(200 * scale, (at) => `Day ${at}`), series };
      await person.show(`show a ${kind} chart of 200 labels`, shown(chart), '.gb-ui-plot');
    }
  },

  async form(person) {
    await person.startAfresh();
    await person.type('list 30 tools at a slash', BOX, '/', '.gb-shortcuts li');
    await person.type('narrow them', BOX, 'fill', '.gb-shortcuts li');
    await person.press('show a form of 5 fields', 'Enter', '.gb-ui-field');
    await person.click('submit it empty', '.gb-ui-buttons button', '.gb-ui-fault');
    await person.type('type in it', '.gb-ui-field input', 'a', '.gb-ui-fault');
  },

  async json(person, scale) {
    const result = { found: times(1000 * scale, (id) => ({ id, name: words(3), tags: [words(1), words(1)] })) };
    const call = { id: 'call', name: 'read', title: 'Read', arguments: {}, status: 'success', result };
    await person.show('show a call with 1,000 records', { call }, '.gb-call');
    await person.click('unfold the call', '.gb-call summary', '.gb-json-fold');
    await person.click('unfold its records', '.gb-json-fold summary', '.gb-json-fold');
    await person.click('show more of them', '.gb-json .gb-more', '.gb-json-fold');
  },

  async typeset(person, scale) {
    const code = () => ({ text: { text: answer('code', 4000 * scale, below(1e6)).join('') } });
    await person.show('show 200 lines of code', code(), '.gb-code');
    await person.show('show them in colour', code(), '.gb-code .gb-keyword');
    const formula = (): string => `${words(12)} $\\sum_{i=1}^{${below(999)}} \\frac{x_i^2}{\\sqrt{${below(999)}}}$.`;
    const text = times(50 * scale, formula).join('\n\n');
    await person.show('show 50 formulas', { text: { text } }, '.gb-answer:has(math):not(:has(.gb-math:empty))');
  },

  async inspector(person, scale) {
    const id = `run${below(1e6)}`;
    await person.server.send(
      id,
      prompt({ shape: 'calls', tokens: 20 * scale, tool: 'read', reply: 400, rate: 0, seed: 1 }),
    );
    await person.open('open a turn of 20 calls', id, '.gb-call');
    await person.click('inspect it', '.gb-turn .gb-inspect', '.gb-waterfall tbody tr');
    await person.click('choose a row', '.gb-waterfall tbody tr:last-child button', '.gb-details');
    await person.click('see what it sent', '.gb-details .gb-tabs :nth-child(2)', '.gb-block');
    await person.click('list its events', '.gb-inspector > .gb-tabs :nth-child(2)', '.gb-event');
    await person.type('filter them', '.gb-toolbar input', 'tool -running', '.gb-toolbar');
    await person.click('open its replay', '.gb-inspector > .gb-tabs :nth-child(3)', '.gb-replay .gb-call');
    await person.page.focus('.gb-scrubber input');
    for (let stops = 0; stops < 3; stops++) await person.press('move the slider', 'ArrowLeft', '.gb-scrubber');
  },

  async tools(person) {
    await person.startAfresh();
    await person.click('open the page of 30 tools', '.gb-sidebar a[href$="/tools"]', '.gb-source li');
    await person.click('switch one', '[role=switch]', '');
  },

  async sidebar(person, scale) {
    for (let count = 0; count < 60 * scale; count++) await person.server.store(transcript(below, 2));
    await person.visit();
    const older = '.gb-listings > button';
    while ((await person.page.$$eval('.gb-listings li', (rows) => rows.length)) < 40 * scale)
      await person.click('', older, '.gb-listings li');
    await person.click('show older, below 40 listed', older, '.gb-listings li');
    await person.click('open one of them', '.gb-listings li:nth-child(30) a', '.gb-turn');
    await person.click('open its options', '.gb-listings li:nth-child(30) button', 'dialog[open] form');
    await person.click('pin it', 'dialog[open] button.gb-nav-link', '.gb-listings .gb-unseen');
  },
};
