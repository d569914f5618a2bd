import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { test as base, expect, idle, open, send } from '../support/fixtures';

const test = base.extend<{ documents: string }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  documents: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'glassbox-documents-'));
    mkdirSync(join(folder, 'shop'));
    writeFileSync(join(folder, 'shop/returns.md'), '# Returns\n\n## Refunds\n\nA refund takes <b>five</b> days.\n');
    writeFileSync(join(folder, 'gifts.html'), '<title>Gift cards</title><p>Gift cards are never refunded.');
    writeFileSync(join(folder, 'plan.docx'), 'PK');
    await use(folder);
    rmSync(folder, { recursive: true });
  },
  settings: ({ documents }, use) =>
    use(`[knowledge]\nfolder = '${documents}'\n[images]\nmodel = "gpt-image-1"\nbase_url = "SERVICES/v1"`),
});

/** Waits until the Tools page says that this many files are indexed. */
async function indexed(page: Page, files: number): Promise<void> {
  await expect(async () => {
    await open(page, '/tools');
    expect(await page.locator('body').innerText()).toMatch(new RegExp(`(?<!of )${files} files`));
  }).toPass();
}

/** A PNG of this width, in Base64. */
function png(page: Page, width: number): Promise<string> {
  return page.evaluate((width) => {
    const canvas = Object.assign(document.createElement('canvas'), { width, height: (width * 2) / 3 });
    return canvas.toDataURL().split(',')[1];
  }, width);
}

test('a search lists its passages, and the answer cites one that opens', async ({ page, services, documents }) => {
  await indexed(page, 3);
  await expect(page.getByText(/plan\.docx: this format isn't read/)).toBeAttached();
  await open(page, '/');
  await send(page, 'How long do refunds take?');
  (await services.model()).call('search_knowledge', { query: 'refunds' }).end();
  const passages = page.getByRole('list', { name: 'Passages' }).getByRole('listitem');
  await expect(passages).toHaveText([/Returns.*shop\/returns\.md · Refunds, line 5/, /Gift cards/]);
  await expect(passages.locator('mark')).toHaveText(['refund', 'refunded']);

  const answer = await services.model();
  const [{ title, url }] = JSON.parse(answer.last).hits;
  answer.say(`Five days, says [${title}](${url}).`).end();
  await idle(page);
  rmSync(join(documents, 'shop'), { recursive: true });
  await open(page);
  await passages.first().locator('summary').click();
  await expect(passages.first().locator('blockquote')).toHaveText('A refund takes <b>five</b> days.');

  const opened = page.context().waitForEvent('page');
  await page.locator('.gb-answer').getByRole('link', { name: 'Returns' }).click();
  const tab = await opened;
  await expect(tab).toHaveURL(url);
  await expect(tab.locator('body')).toHaveText('shop/returns.md Refunds, line 5 A refund takes <b>five</b> days.');
});

test('a PDF that is printed into the folder is found in English and Chinese', async ({ page, services, documents }) => {
  await page.setContent(
    '<p style="break-after: page">Cover<p>The office finds certificates.<p>部门经理审批用户的退货。',
  );
  writeFileSync(join(documents, 'printed.pdf'), await page.pdf());
  await indexed(page, 4);
  await open(page, '/');
  await send(page, 'Look these up');
  const step = await services.model();
  for (const query of ['certificate', '部门', 'unicorn']) step.call('search_knowledge', { query });
  step.end();
  await expect(page.locator('.gb-passages')).toHaveText([
    /printed\.pdf · page 2.*The office finds certificates\./,
    /部门经理审批用户的退货。/,
    /No passage matches\. Files that could not be read in full: 1/,
  ]);
});

test('an image sharpens as its previews come, and downloads', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Draw a lighthouse');
  (await services.model()).call('generate_image', { prompt: 'A lighthouse at dusk', shape: 'landscape' }).end();
  const drawing = await services.next('/v1/images/generations');
  expect(drawing.body).toMatchObject({ prompt: 'A lighthouse at dusk', size: '1536x1024', stream: true });
  const card = page.locator('.gb-generated');
  const image = card.getByRole('img');
  await expect(card).toHaveAttribute('aria-busy', 'true');
  const room = await card.boundingBox();

  for (const [index, blur] of [12, 5, 2].entries()) {
    const width = 30 * (index + 1);
    const preview = { partial_image_index: index, b64_json: await png(page, width) };
    drawing.event({ type: 'image_generation.partial_image', ...preview });
    await expect(image).toHaveJSProperty('naturalWidth', width);
    await expect(image).toHaveCSS('filter', `blur(${blur}px)`);
  }
  await open(page);
  await expect(image).toHaveJSProperty('naturalWidth', 90);

  const finished = await png(page, 300);
  drawing.event({ type: 'image_generation.completed', b64_json: finished });
  await expect(image).toHaveJSProperty('naturalWidth', 300);
  await expect(image).toHaveCSS('filter', 'none');
  await expect(image).toHaveAccessibleName('A lighthouse at dusk');
  expect(await card.boundingBox()).toMatchObject({ width: room?.width, height: room?.height });

  const [download] = await Promise.all([page.waitForEvent('download'), card.getByText('Download').click()]);
  expect(download.suggestedFilename()).toBe('image.png');
  expect(readFileSync(await download.path(), 'base64')).toBe(finished);
});
