import { text } from 'node:stream/consumers';
import type { Page } from '@playwright/test';
import { button, composer, expect, idle, open, send, test } from '../support/fixtures';
import type { Services } from '../support/services';

async function talk(page: Page, services: Services, message: string, answer: string): Promise<void> {
  await send(page, message);
  (await services.model()).say(answer).end();
  await expect(page.locator('.gb-answer').last()).toHaveText(answer);
  await idle(page);
}

async function options(page: Page, title: string): Promise<void> {
  await button(page.locator('.gb-listings li', { hasText: title }), 'Options').click();
}

/** Imports a conversation of so many turns, and gives its id. */
async function imported(page: Page, count: number): Promise<string> {
  const turns = Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    parent: index || null,
    input: { message: `Question n${index + 1}x` },
    parts: [{ text: { text: `Answer ${index + 1}.\n\n${'More words. '.repeat(index % 40)}` } }],
    ending: { status: 'completed' },
  }));
  const response = await page.request.post('/api/import', {
    data: { format: 'glassbox/1', title: 'Long', tip: count, turns },
  });
  return (await response.json()).sessionId;
}

test('editing and regenerating make branches, which every tab follows', async ({ page, services, context }) => {
  const other = await context.newPage();
  await open(other, '/c/branches');
  await open(page, '/c/branches');
  await talk(page, services, 'First', 'One.');
  await talk(page, services, 'Second', 'Two.');
  await button(page, 'Edit message').first().click();
  await page.getByLabel('Edited message').fill('Changed');
  await page.getByLabel('Edited message').press('Enter');
  (await services.model()).say('Uno.').end();
  await expect(page.locator('.gb-answer')).toHaveText(['Uno.']);
  await button(page, 'Regenerate').click();
  (await services.model()).say('Eins.').end();
  await expect(page.locator('.gb-answer')).toHaveText(['Eins.']);
  await idle(page);

  for (const place of ['3 / 3', '2 / 3']) {
    await expect(page.locator('.gb-versions')).toHaveText(place);
    await button(page, 'Previous version').click();
  }
  for (const tab of [page, other]) await expect(tab.locator('.gb-answer')).toHaveText(['One.', 'Two.']);

  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await button(page, 'Copy answer').last().click();
  await expect(button(page, 'Copied')).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('Two.');
});

test('a conversation is renamed, pinned, archived, exported, deleted and imported', async ({ page, services }) => {
  const titles = page.locator('.gb-listings a');
  for (const name of ['Older', 'Newer']) {
    await open(page, '/');
    await talk(page, services, name, `About ${name}.`);
  }
  await options(page, 'Older');
  await page.getByLabel('Title').fill('Plans');
  await page.getByLabel('Title').press('Enter');
  await options(page, 'Plans');
  await button(page, 'Pin').click();
  await expect(titles).toHaveText(['Pinned: Plans', 'Newer']);
  await options(page, 'Plans');
  await button(page, 'Archive').click();
  await expect(titles).toHaveText(['Newer']);
  await button(page, 'Archived').click();
  await expect(titles).toHaveText([/Plans/]);
  await button(page, 'Archived').click();

  await options(page, 'Newer');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export as JSON').click()]);
  await button(page, 'Delete').click();
  await expect(titles).toHaveCount(0);
  await button(page, 'Undo').click();
  await expect(titles).toHaveText(['Newer']);

  await page.getByLabel('Import').setInputFiles(await download.path());
  await expect(titles).toHaveText(['Newer', 'Newer']);
  await expect(page.locator('.gb-answer')).toHaveText('About Newer.');
});

test.describe('with automatic titles', () => {
  test.use({ settings: 'auto_titles = true' });

  test('the list and the tab get a title after the answer, and the next message waits for none', async ({
    page,
    services,
  }) => {
    await open(page, '/');
    await talk(page, services, 'Hello', 'Hi.');
    const unfinished = await services.model();
    await expect(page.locator('.gb-listings a')).toHaveText(['Hello']);
    await talk(page, services, 'Do otters swim?', 'They do.');
    await unfinished.closed;
    (await services.model()).say('Otter facts').end();
    await expect(page.locator('.gb-listings a')).toHaveText(['Otter facts']);
    await expect(page).toHaveTitle('Otter facts · Glassbox');
  });
});

test('search finds Chinese, and "Erase now" takes a conversation out of it', async ({ page, services }) => {
  await open(page, '/c/returns');
  await talk(page, services, 'Returns', '七天内可以退货。');
  const box = page.getByRole('combobox', { name: 'Search or command' });
  await page.keyboard.press('Control+k');
  await expect(async () => {
    await box.fill('退货');
    await expect(page.locator('.gb-palette mark')).toHaveText('退货', { timeout: 1000 });
  }).toPass();
  await page.keyboard.press('Escape');

  await options(page, 'Returns');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export as Markdown').click()]);
  expect(download.suggestedFilename()).toBe('Returns.md');
  expect(await text(await download.createReadStream())).toContain('七天内可以退货。');
  await button(page, 'Delete').click();
  await button(page, 'Erase now').click();
  await expect(button(page, 'Undo')).toHaveCount(0);
  await page.keyboard.press('Control+k');
  await box.fill('退货');
  await expect(page.locator('.gb-palette')).toContainText('Nothing has all those words.');
  await open(page, '/c/returns');
  await expect(page.locator('.gb-welcome')).toBeVisible();
});

test('search jumps to a match deep in an answer, and the inspector leads back to its turn', async ({
  page,
  services,
}) => {
  await open(page, '/');
  for (const word of ['needle', 'haystack']) {
    await send(page, 'Write a lot');
    (await services.model()).say(`${'A paragraph.\n\n'.repeat(80)}A ${word}.`).end();
    await expect(page.getByText(`A ${word}.`, { exact: true })).toBeInViewport();
    await idle(page);
  }
  await page.getByRole('link', { name: 'Inspect', exact: true }).first().click();
  await page.getByRole('link', { name: 'Back to the conversation' }).click();
  await expect(page.locator('.gb-said').first()).toBeInViewport();

  await page.keyboard.press('Control+Shift+O');
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox', { name: 'Search or command' }).fill('needle');
  await page.getByRole('option', { name: /needle/ }).click();
  await expect(page.locator('.gb-answer').getByText('A needle.', { exact: true })).toBeInViewport();
});

test('search jumps into 10,000 messages, which scroll both ways in a bounded page', async ({ page, services }) => {
  test.slow();
  await imported(page, 5000);
  await open(page, '/');
  await page.keyboard.press('Control+k');
  await expect(async () => {
    await page.getByRole('combobox', { name: 'Search or command' }).fill('n2500x');
    await expect(page.getByRole('option', { name: /Question n2500x/ })).toBeVisible({ timeout: 1000 });
  }).toPass();
  await page.keyboard.press('Enter');
  await expect(page.locator('[data-marked] .gb-said')).toHaveText('Question n2500x');
  await expect(page.locator('[data-marked] .gb-said')).toBeInViewport();

  const turns = page.locator('.gb-turn');
  for (const way of [-1, 1]) {
    for (let pages = 0; pages < 5; pages++) {
      // Goes to the edge, and notes where the turn there stands before the next page comes.
      const { id, top } = await page.locator('.gb-scroll').evaluate((viewport, way) => {
        viewport.scrollBy(0, way * 1e6);
        const turn = [...viewport.querySelectorAll('.gb-turn')].at(way < 0 ? 0 : -1) as Element;
        return { id: turn.id, top: turn.getBoundingClientRect().top };
      }, way);
      await expect(way < 0 ? turns.first() : turns.last()).not.toHaveId(id);
      await expect
        .poll(async () => Math.abs(((await page.locator(`#${id}`).boundingBox())?.y ?? 0) - top))
        .toBeLessThan(2);
    }
    await expect(turns).toHaveCount(40);
  }
  await send(page, 'And at the end');
  await services.model();
  await expect(page.locator('.gb-said').last()).toBeInViewport();
  await expect(page.locator('.gb-said').nth(-2)).toHaveText('Question n5000x');
});

test('the palette sets a theme that the server then renders, and shortcuts work', async ({ page }) => {
  await open(page, '/c/themed');
  await page.keyboard.press('Control+k');
  await page.keyboard.type('theme');
  for (const key of ['ArrowUp', 'ArrowDown', 'ArrowDown']) await page.keyboard.press(key);
  await expect(page.getByRole('option', { selected: true, name: /theme/ })).toHaveText('Dark theme');
  await page.keyboard.press('Enter');
  await expect(page.locator('.gb-app')).toHaveCSS('color-scheme', 'dark');
  expect(await (await page.request.get('/')).text()).toContain('data-theme="dark"');

  await button(page, 'Search').focus();
  await page.keyboard.press('Shift+Escape');
  await expect(composer(page)).toBeFocused();
  await page.keyboard.press('Control+Shift+O');
  await expect(page).toHaveURL('/');
});
