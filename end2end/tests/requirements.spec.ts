import { text } from 'node:stream/consumers';
import type { Locator, Page } from '@playwright/test';
import { button, composer, expect, idle, open, send, test } from '../support/fixtures';

/** The newest component with this title. */
function panel(page: Page, name: string): Locator {
  return page.getByRole('group', { name, exact: true }).last();
}

function form(page: Page): Locator {
  return panel(page, 'New requirement');
}

function confirmation(page: Page): Locator {
  return panel(page, 'Submit this requirement?');
}

function offered(page: Page, name: string | RegExp): Locator {
  return page.getByRole('button', { name, exact: true, disabled: false });
}

async function fillIn(page: Page): Promise<void> {
  await offered(page, /^Functional/).click();
  await form(page).getByLabel('Priority').selectOption('P1');
  await form(page).getByLabel('Acceptance criteria').fill('It is fast');
  await button(form(page), 'Continue').click();
  await expect(confirmation(page)).toContainText('It is fast');
}

test.describe('with no model', () => {
  test.use({ model: '' });

  test('files a requirement through a reload and going back, then checks it and downloads its report', async ({
    page,
  }) => {
    await open(page, '/');
    await send(page, 'New requirement: Import orders. Buyers upload a spreadsheet.');
    await offered(page, /^Security/).click();
    await expect(form(page).getByLabel('Title')).toHaveValue('Import orders');
    await button(form(page), 'Back').click();
    await offered(page, /^Functional/).click();
    await expect(page.getByRole('group', { name: 'New requirement' })).toHaveCount(2);

    await form(page).getByLabel('Acceptance criteria').fill('It is <b>fast</b>');
    await open(page);
    await expect(form(page).getByLabel('Acceptance criteria')).toHaveValue('It is <b>fast</b>');
    await button(form(page), 'Continue').click();
    await expect(form(page)).toContainText('Choose an option.');
    await form(page).getByLabel('Priority').selectOption('P1');
    await button(form(page), 'Continue').click();
    await button(confirmation(page), 'Back').click();
    await expect(form(page).getByLabel('Priority')).toHaveValue('P1');
    await form(page).getByLabel('Title').fill('Import all orders');
    await button(form(page), 'Continue').click();
    await offered(page, 'Submit').click();
    await expect(panel(page, 'Import all orders')).toContainText(/REQ-\d{8}-001/);

    await offered(page, 'Analyse').click();
    await expect(page.getByRole('row', { name: /Vague words.*“fast”/ })).toBeVisible();
    await offered(page, 'Report').click();
    await expect(page.getByRole('heading', { name: /Import all orders/ })).toBeVisible();
    const downloading = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Download as Markdown' }).click();
    const download = await downloading;
    expect(download.suggestedFilename()).toMatch(/^REQ-\d{8}-001\.md$/);
    expect(await text(await download.createReadStream())).toContain('Status: Checked by rules');

    await offered(page, 'List requirements').click();
    await page.getByRole('row', { name: /REQ-/ }).getByRole('button').click();
    await offered(page, 'Delete').click();
    await button(panel(page, 'Delete this requirement?'), 'Delete').click();
    await expect(page.locator('.gb-scroll').getByText(/-001 is deleted/)).toBeVisible();
  });

  test('two tabs that confirm at once file one requirement', async ({ page, context }) => {
    await open(page, '/');
    await send(page, 'New requirement: Import orders');
    await fillIn(page);
    const tabs = [page, await context.newPage()];
    await open(tabs[1], page.url());

    // Each answer is held until both are on their way.
    const held: (() => void)[] = [];
    await context.route('**/*', async (route) => {
      if (route.request().postData()?.includes('confirm')) {
        await new Promise<void>((release) => {
          if (held.push(release) === 2) for (const each of held) each();
        });
      }
      await route.continue();
    });
    for (const tab of tabs) await offered(tab, 'Submit').click();
    for (const tab of tabs) {
      await expect(confirmation(tab)).toContainText('Confirmed');
      await expect(tab.getByRole('group', { name: 'Import orders', exact: true })).toHaveCount(1);
    }
    expect(held).toHaveLength(2);
    await offered(tabs[1], 'List requirements').click();
    await expect(page.locator('.gb-scroll').getByText('Requirements 1 to 1 of 1')).toBeVisible();
  });

  test.describe('and no JavaScript', () => {
    test.use({ javaScriptEnabled: false });

    test('plain forms file a requirement, and a refused one keeps what was typed', async ({ page }) => {
      await page.goto('/');
      await composer(page).fill('New requirement: Import orders');
      await button(page, 'Send').click();
      await fillIn(page);
      await button(confirmation(page), 'Back').click();
      await form(page).getByLabel('Title').fill(' ');
      await form(page).getByLabel('Notes').fill('Keep me');
      await button(form(page), 'Continue').click();
      await expect(form(page)).toContainText('Fill in this field.');
      await form(page).getByLabel('Title').fill('Import');
      await button(form(page), 'Continue').click();
      await offered(page, 'Submit').click();
      await expect(panel(page, 'Import')).toContainText('Keep me');
      await offered(page, 'List requirements').click();
      await page.getByRole('row', { name: /REQ-/ }).getByRole('button').click();
      await expect(page.locator('.gb-scroll').getByText(/Here is REQ-/)).toBeVisible();
    });
  });
});

test.describe('with a model and Jira', () => {
  test.use({ settings: '[requirements.jira]\nurl = "SERVICES"\nproject = "SHOP"\ntoken_env = "HOME"' });

  test('shows each stage, asks a question, retries a failed stage and syncs on approval', async ({
    page,
    services,
  }) => {
    await open(page, '/');
    await send(page, 'We need to import orders');
    (await services.model()).call('requirements', { request: 'new Import orders' }).end();
    await fillIn(page);
    await offered(page, 'Submit').click();
    await offered(page, 'Analyse').click();
    await offered(page, /^Everything/).click();

    const indicator = page.locator('.gb-indicator');
    await expect(indicator).toContainText(/Extract.*1.*5/);
    (await services.model()).say('{"goal": "Less typing", "actors": [], "capabilities": [], "constraints": []}').end();
    (await services.model()).say('{"questions": ["Which formats?"]}').end();
    await panel(page, 'Open questions').getByLabel('Which formats?').fill('CSV');
    await expect(page.locator('.gb-scroll').getByText('Less typing')).toHaveCount(0);
    await offered(page, 'Continue').click();

    const analysis = (await services.model()).say('**Completeness:** no limit on rows.');
    await expect(page.locator('.gb-scroll').getByText('no limit on rows.')).toBeVisible();
    await expect(indicator).toContainText(/Analysis.*3.*5.*%/);
    analysis.end();
    (await services.model()).json({ error: { message: 'The request is too long.' } }, 400);
    await offered(page, 'Retry').click();
    (await services.model()).say('- Bad rows could be lost.').end();
    (await services.model()).say('Set a limit first.').end();
    await expect(page.locator('.gb-scroll').getByText('The analysis is saved')).toBeVisible();
    await idle(page);

    await page.getByRole('link', { name: 'Inspect' }).nth(-2).click();
    await page.locator('.gb-waterfall tbody tr', { hasText: 'scripted' }).first().click();
    await button(page, 'Sent').click();
    await expect(page.locator('.gb-details')).toContainText('Import orders');
    await button(page, 'Received').click();
    await expect(page.locator('.gb-details')).toContainText('Less typing');
    await page.goBack();

    await offered(page, 'Sync to Jira').click();
    await expect(offered(page, 'Approve')).toBeVisible();
    expect(services.unanswered).toEqual([]);
    await offered(page, 'Approve').click();
    (await services.next('/rest/api/2/issue')).json({ id: '10000', key: 'SHOP-24' }, 201);
    await expect(panel(page, 'Import orders').getByRole('link')).toHaveAttribute('href', /\/browse\/SHOP-24$/);
  });
});
