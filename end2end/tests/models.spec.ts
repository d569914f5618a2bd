import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { button, expect, idle, open, send, test } from '../support/fixtures';
import type { Exchange } from '../support/services';

const KEY = 'sk-stored-0123456789';

function row(page: Page, name: string): Locator {
  return page.locator('.gb-models > li', { has: page.getByRole('heading', { name: new RegExp(`^${name}`) }) });
}

async function describe(page: Page, address: string, name: string, key = ''): Promise<void> {
  await page.getByLabel('Service').selectOption('Another OpenAI-compatible server');
  await page.getByLabel('Address').fill(address);
  await page.getByLabel('API key').fill(key);
  await page.getByLabel('Model name').fill(name);
}

async function add(page: Page, address: string, name: string, key = ''): Promise<void> {
  await open(page, '/models');
  if (await button(page, 'Add a model').isVisible()) await button(page, 'Add a model').click();
  await describe(page, address, name, key);
  await button(page, 'Save').click();
  await expect(row(page, name)).toBeVisible();
}

function refuseTools(request: Exchange): void {
  expect(request.body.tools).toBeTruthy();
  request.json({ error: { message: 'registry.ollama.ai/library/gemma:2b does not support tools' } }, 400);
}

test.describe('with no model in the settings', () => {
  test.use({ model: '' });

  test('a model is listed, tested, saved and used, and its key is never seen', async ({ page, services, glassbox }) => {
    await open(page, '/');
    await page.getByRole('link', { name: 'Add a model' }).click();
    await page.getByLabel('Service').selectOption('Anthropic');
    await expect(page.getByLabel('Address')).toHaveValue('https://api.anthropic.com/v1');
    await describe(page, `${services.url}/v1`, '', KEY);
    await button(page, 'List models').click();
    (await services.next('/v1/models')).json({ data: [{ id: 'small' }, { id: 'large', max_model_len: 32768 }] });
    await button(page, 'large').click();
    await expect(page.getByLabel('Context window')).toHaveValue('32768');
    await button(page, 'Test').click();
    (await services.model()).call('get_time', { city: 'Paris' }).end();
    await expect(page.locator('.gb-outcome')).toHaveText('It answers, and calls tools.');
    const saved = page.waitForResponse('**/api/page/models');
    await button(page, 'Save').click();
    expect(await (await saved).text()).not.toContain(KEY);
    await expect(row(page, 'large')).toContainText('Key stored');

    await page.getByRole('link', { name: 'Back to the conversation' }).click();
    await send(page, 'Hello');
    const request = await services.model();
    expect([request.body.model, request.headers.authorization]).toEqual(['large', `Bearer ${KEY}`]);
    request.say('Hi.').end();
    await expect(page.locator('.gb-answer')).toHaveText('Hi.');

    expect(await (await page.request.get('/models')).text()).not.toContain(KEY);
    for (const file of readdirSync(glassbox.folder)) {
      expect(readFileSync(join(glassbox.folder, file)).includes(KEY), file).toBe(false);
    }
    expect(statSync(join(glassbox.folder, 'glassbox.db.secret')).mode & 0o777).toBe(0o600);
  });

  test('Test says what is wrong', async ({ page, services }) => {
    await open(page, '/models');
    const outcome = page.locator('.gb-outcome');
    await describe(page, 'localhost', 'm', KEY);
    await button(page, 'Test').click();
    await expect(outcome).toContainText('http://');
    await expect(page.getByLabel('Address')).toHaveAttribute('aria-invalid', 'true');

    await page.getByLabel('Address').fill(`${services.url}/v1`);
    for (const [status, message, said] of [
      [404, '404 page not found', 'Check its address'],
      [401, `Incorrect API key provided: ${KEY}`, 'Check its API key'],
      [404, "model 'm' not found", 'No model "m" was found'],
    ] as const) {
      await button(page, 'Test').click();
      (await services.model()).json({ error: { message } }, status);
      await expect(outcome).toContainText(said);
      await expect(outcome).not.toContainText(KEY);
    }
    await button(page, 'Test').click();
    refuseTools(await services.model());
    (await services.model()).say('OK').end();
    await expect(outcome).toContainText('no tool support');
  });

  test('a key survives an edit, but does not follow the address', async ({ page, services }) => {
    await add(page, `${services.url}/v1`, 'first', KEY);
    await button(page, 'Edit').click();
    await expect(page.getByLabel('API key')).toHaveValue('');
    await page.getByLabel('Model name').fill('second');
    await button(page, 'Save').click();
    await button(row(page, 'second'), 'Test').click();
    expect((await services.model()).headers.authorization).toBe(`Bearer ${KEY}`);

    await button(page, 'Edit').click();
    for (const action of ['Test', 'List models', 'Save']) {
      await page.getByLabel('Address').fill(`${services.url}/elsewhere`);
      await expect(page.locator('.gb-outcome')).toHaveCount(0);
      await button(page, action).click();
      await expect(page.locator('.gb-outcome')).toContainText('stays with its address');
    }
    expect(services.unanswered).toEqual([]);
    await page.getByLabel('Use no key').check();
    await button(page, 'Save').click();
    await button(row(page, 'second'), 'Test').click();
    expect((await services.next('/elsewhere/chat/completions')).headers).not.toHaveProperty('authorization');
  });

  test('a missing or wrong secret is named, and overwrites nothing', async ({ page, services, glassbox }) => {
    await add(page, `${services.url}/v1`, 'locked', KEY);
    const secret = join(glassbox.folder, 'glassbox.db.secret');
    renameSync(secret, `${secret}.away`);
    for (const [GLASSBOX_SECRET, cause] of [
      ['', 'The secret is missing'],
      ['a wrong one, though it is long enough', 'another secret than the one in GLASSBOX_SECRET'],
    ]) {
      await glassbox.kill('SIGTERM');
      glassbox.env = { GLASSBOX_SECRET };
      await glassbox.start();
      await open(page, '/');
      await send(page, 'Hello');
      await expect(page.locator('.gb-banner')).toContainText(cause);
      await open(page, '/models');
      await expect(row(page, 'locked')).toContainText(cause);
      await button(page, 'Edit').click();
      await page.getByLabel('API key').fill('sk-another');
      await button(page, 'Save').click();
      await expect(page.locator('.gb-outcome')).toContainText(cause);
      await page.getByLabel('API key').clear();
      await button(page, 'Save').click();
      await expect(row(page, 'locked')).toContainText('Key stored');
    }
    expect(readdirSync(glassbox.folder)).not.toContain('glassbox.db.secret');

    await glassbox.kill('SIGTERM');
    // As Notepad would save it again.
    writeFileSync(secret, `\ufeff${readFileSync(`${secret}.away`, 'utf8').trim()}\r\n`, 'utf16le');
    glassbox.env = {};
    await glassbox.start();
    await open(page, '/models');
    await button(page, 'Test').click();
    expect((await services.model()).headers.authorization).toBe(`Bearer ${KEY}`);
  });
});

test('each conversation keeps its own model, until that is removed', async ({ page, services }) => {
  await add(page, `${services.url}/v1`, 'other');
  await expect(button(row(page, 'scripted'), 'Edit')).toBeHidden();
  const picker = page.getByRole('combobox', { name: 'Model' });
  const ask = async (message: string, model: string) => {
    await send(page, message);
    const request = await services.model();
    expect(request.body.model).toBe(model);
    request.say(`From ${model}`).end();
    await expect(page.locator('.gb-answer').last()).toHaveText(`From ${model}`);
    await idle(page);
    return request;
  };
  await open(page, '/c/a');
  await ask('One', 'scripted');
  await Promise.all([page.waitForResponse('**/api/page/command'), picker.selectOption('other')]);
  await open(page);
  await expect(picker.locator(':checked')).toHaveText('other');
  expect((await ask('Two', 'other')).body.messages[2].content).toBe('From scripted');
  await open(page, '/c/b');
  await ask('Three', 'scripted');

  await open(page, '/models');
  await button(row(page, 'other'), 'Remove').click();
  await button(page, 'Remove it').click();
  await expect(row(page, 'other')).toHaveCount(0);
  await open(page, '/c/a');
  await expect(picker.locator(':checked')).toHaveText('Choose a model');
  await send(page, 'Four');
  await expect(page.locator('.gb-banner')).toContainText('has been removed');
  await Promise.all([page.waitForResponse('**/api/page/command'), picker.selectOption('scripted')]);
  await button(page, 'Retry').click();
  expect((await services.model()).last).toBe('Four');
});

test('the fallback takes over a run whose model stays down', async ({ page, services, glassbox }) => {
  await add(page, `${services.url}/spare`, 'spare');
  await button(page, 'Use as fallback').click();
  await expect(row(page, 'spare').locator('small')).toHaveText('Fallback');
  await glassbox.kill('SIGTERM');
  await glassbox.start();

  await open(page, '/');
  await send(page, 'Hello');
  for (let attempt = 0; attempt < 5; attempt++) (await services.model()).json({ error: 'Gone' }, 503);
  (await services.next('/spare/chat/completions')).call('get_local_time', {}).end();
  (await services.next('/spare/chat/completions')).say('Still here.').end();
  await expect(page.locator('.gb-note').last()).toContainText('scripted is down, so spare takes over.');
  await expect(page.locator('.gb-answer')).toHaveText('Still here.');
  await send(page, 'And now?');
  expect((await services.model()).last).toBe('And now?');
});

test('a model that refuses tools still chats, with a notice', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Hello');
  refuseTools(await services.model());
  const plain = await services.model();
  expect(plain.body.tools).toBeUndefined();
  plain.say('Hi.').end();
  await expect(page.locator('.gb-note')).toHaveText("scripted can't use tools, so it answers without them.");
  await expect(page.locator('.gb-answer')).toHaveText('Hi.');
});
