import type { Page } from '@playwright/test';
import { audit } from '../support/audit';
import { button, composer, expect, idle, send } from '../support/fixtures';
import { test, visit } from './bookshop';

test.describe.configure({ timeout: 30_000 });

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

/** The requests that failed, or that went to neither the shop's own files nor the agent's path. */
function strays(page: Page): string[] {
  const found: string[] = [];
  page.on('response', (response) => {
    const path = new URL(response.url()).pathname;
    const isPlaced = /^\/(help)?$|^\/(agent|pkg)\//.test(path) && response.status() < 400;
    if (!isPlaced && path !== '/favicon.ico') found.push(`${response.status()} ${path}`);
  });
  return found;
}

test("the shop's tool runs and shows its card, which the server renders for that visitor alone", async ({
  page,
  services,
  browser,
  baseURL,
}) => {
  const stray = strays(page);
  await visit(page, '/help');
  await send(page, 'Anything by Austen?');
  (await services.model()).call('find_books', { words: 'austen' }).end();
  await expect(page.locator('.shelf li')).toHaveText([/Persuasion.*3 in stock/, /Emma.*Sold out/]);
  const answer = await services.model();
  answer.say(`Two. Here is [the list](${JSON.parse(answer.last).list}).\n\n`);
  await expect(page.locator('.gb-answer')).toContainText('Two.');
  answer.say('```rust\nfn main() {}\n```\n\n$x^2$').end();
  await idle(page);
  await expect(page.locator('.gb-answer math')).toBeVisible();

  const saving = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Save this list' }).click();
  expect(await (await saving).failure()).toBeNull();

  const response = await page.request.get('/help');
  expect(await response.text()).toContain('<cite>Persuasion<');
  expect(response.headers()['cache-control']).toBe('no-store');
  const stranger = await browser.newContext({ baseURL });
  expect(await (await stranger.request.get('/help')).text()).not.toContain('Austen');
  await stranger.close();

  await visit(page, '/help');
  const opened = page.context().waitForEvent('page');
  await page.getByRole('link', { name: 'the list', exact: true }).click();
  await expect((await opened).locator('body')).toHaveText(/^Persuasion, by Jane Austen/);
  expect(stray).toEqual([]);
});

test("the model asks with the shop's component, and calls its browser tool", async ({ page, services }) => {
  await visit(page, '/help');
  await send(page, 'I finished Emma.');
  (await services.model()).call('show_stars', { book: 'Emma' }).end();
  await expect(page.locator('.stars')).toContainText('How was Emma?');
  await audit(page, "the shop's component");
  await visit(page, '/help');
  await button(page, '4 of 5').click();

  const rated = await services.model();
  expect(JSON.parse(rated.last).answer).toBe('4 of 5');
  await expect(button(page, '4 of 5')).toHaveAttribute('aria-pressed', 'true');
  await expect(button(page, '5 of 5')).toBeDisabled();
  rated.call('get_page_title', {}).end();
  expect((await services.model()).last).toContain('The Bookshop');
});

test("a chat reached by the shop's router takes an upload, and outlasts a restart", async ({
  page,
  services,
  bookshop,
}) => {
  const stray = strays(page);
  await visit(page, '/');
  await page.getByRole('link', { name: 'Ask us' }).click();
  const file = { name: 'cover.png', mimeType: 'image/png', buffer: Buffer.from(PIXEL, 'base64') };
  await page.locator('input[type=file]').setInputFiles(file);
  await expect(page.locator('.gb-file img')).toHaveJSProperty('naturalWidth', 1);
  await button(page, 'Remove cover.png').click();
  const pdf = { data: '%PDF-1.5', params: { name: 'a.pdf' } };
  expect(await (await page.request.post('/agent/api/conversations/help/files', pdf)).text()).toContain('feature `pdf`');
  await page.getByRole('link', { name: 'Order' }).click();
  await page.getByRole('link', { name: 'Ask us' }).click();
  await expect(composer(page)).toBeVisible();

  await bookshop.stop();
  await expect(page.getByText('Reconnecting')).toBeVisible();
  await bookshop.start();
  await expect(page.getByText('Reconnecting')).toBeHidden();
  await send(page, 'Are you there?');
  (await services.model()).say('Yes.').end();
  await expect(page.locator('.gb-answer')).toHaveText('Yes.');
  expect(stray).toEqual([]);
});

test("the shop's address, title, root element, focus, keys and drops stay its own", async ({ page, services }) => {
  await visit(page, '/help?from=menu');
  await expect(composer(page)).not.toBeFocused();
  const isTaken = (selector: string) =>
    page.locator(selector).evaluate((target) => {
      const [dataTransfer, sent] = [new DataTransfer(), { bubbles: true, cancelable: true }];
      dataTransfer.items.add(new File(['a'], 'a.txt'));
      const events = [
        new KeyboardEvent('keydown', { ...sent, key: 'k', ctrlKey: true }),
        new DragEvent('drop', { ...sent, dataTransfer }),
      ];
      return events.map((event) => !target.dispatchEvent(event));
    });
  expect(await isTaken('.shop-nav')).toEqual([false, false]);
  expect(await isTaken('.gb-scroll')).toEqual([false, true]);
  await expect(page.locator('a.gb-file')).toContainText('a.txt');

  await send(page, 'Hello');
  (await services.model()).say('Hi.').end();
  await expect(page.locator('.gb-answer')).toHaveText('Hi.');
  await expect(page).toHaveURL('/help?from=menu');
  await expect(page).toHaveTitle('The Bookshop');
  expect(await page.evaluate(() => document.documentElement.getAttributeNames())).toEqual(['lang']);
});

test('the styles reach nothing of the shop, and follow its variables and colour scheme', async ({ page }) => {
  await visit(page, '/help');
  const loose = await page.evaluate(() => {
    const sheet = [...document.styleSheets].find((sheet) => sheet.href?.endsWith('/agent/glassbox.css'));
    // A selector is tied to Glassbox if it needs one of its classes, whatever its parentheses hold.
    const isTied = (list: string): boolean => {
      const inner = /(:[\w-]+)\(([^()]*)\)/.exec(list);
      if (!inner) return list.split(',').every((selector) => /\.gb\b|&/.test(selector));
      return isTied(list.replace(inner[0], /:is|:where/.test(inner[1]) && isTied(inner[2]) ? '.gb' : ''));
    };
    const check = (rule: CSSRule): string[] => {
      if (rule instanceof CSSStyleRule) {
        const isTokens = [...rule.style].every((name) => name.startsWith('--gb-')) && !rule.cssRules.length;
        return isTokens || isTied(rule.selectorText) ? [] : [rule.selectorText];
      }
      if (rule instanceof CSSKeyframesRule) return rule.name.startsWith('gb-') ? [] : [rule.name];
      return rule instanceof CSSGroupingRule ? [...rule.cssRules].flatMap(check) : [rule.cssText];
    };
    return sheet?.cssRules.length ? [...sheet.cssRules].flatMap(check) : ['no sheet'];
  });
  expect(loose).toEqual([]);

  await expect(button(page, 'Send')).toHaveCSS('background-color', 'rgb(138, 59, 18)');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(button(page, 'Send')).toHaveCSS('background-color', 'rgb(240, 168, 120)');
  await expect(page.locator('.gb-embedded')).toHaveCSS('background-color', 'rgb(21, 22, 24)');
  await page.addStyleTag({ content: ':root { color-scheme: light }' });
  await expect(page.locator('.gb-embedded')).toHaveCSS('background-color', 'rgb(253, 253, 252)');

  const looks = () =>
    page.locator('html, body, body :not(.gb, .gb *)').evaluateAll((elements) =>
      elements.map((element) => {
        const style = getComputedStyle(element);
        return [...style].filter((name) => !name.startsWith('--')).map((name) => style.getPropertyValue(name));
      }),
    );
  await page.addStyleTag({ content: '.gb { display: none !important }' });
  const styled = await looks();
  await page.locator('link[href$="glassbox.css"]').evaluate((link) => link.remove());
  expect(await looks()).toEqual(styled);
});

test('the views work from signals, and ask no server', async ({ page }) => {
  await visit(page, '/');
  const asked: string[] = [];
  page.on('request', (request) => request.method() === 'POST' && asked.push(request.url()));
  await page.getByRole('button', { name: 'Hardback' }).click();
  await page.getByLabel('Copies').fill('21');
  await button(page, 'Submit').click();
  await expect(page.getByLabel('Copies')).toHaveAttribute('aria-invalid', 'true');
  await expect(page.locator('.gb-call')).toHaveAttribute('data-status', 'awaiting_input');
  await page.getByLabel('Copies').fill('2');
  await button(page, 'Submit').click();
  await expect(page.locator('.gb-call')).toHaveAttribute('data-status', 'success');
  await expect(page.locator('.gb-markdown strong')).toHaveText('€48');
  expect(asked).toEqual([]);
});

test.describe('without JavaScript', () => {
  test.use({ javaScriptEnabled: false });

  test("posts come back to the shop's page, a refused one with its reason", async ({ page, services }) => {
    await page.goto('/help?from=menu');
    await button(page, 'Send').click();
    await expect(page.getByRole('alert')).not.toBeEmpty();

    await composer(page).fill('I finished Emma.');
    const sent = button(page, 'Send').click();
    (await services.model()).call('show_stars', { book: 'Emma' }).end();
    await sent;
    const rated = button(page, '2 of 5').click();
    const answer = await services.model();
    expect(answer.last).toContain('2 of 5');
    answer.say('Noted.').end();
    await rated;
    await expect(page.locator('.gb-answer')).toHaveText('Noted.');
    await expect(page).toHaveURL('/help?from=menu');
  });
});
