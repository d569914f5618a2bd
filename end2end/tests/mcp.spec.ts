// The official MCP servers, over stdio.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { button, expect, idle, open, send, test } from '../support/fixtures';
import { mcpServer } from '../support/programs';
import type { Services } from '../support/services';

function table(name: string, command: string, args: string[], more = ''): string {
  return `[mcp.${name}]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\n${more}\n`;
}

/** Waits until the Tools page says this, since servers start beside Glassbox. */
async function listed(page: Page, text: string): Promise<void> {
  await expect.poll(async () => (await page.request.get('/tools')).text(), { timeout: 30_000 }).toContain(text);
}

/** Has the model call a tool in a new conversation, and gives the call's card. */
async function call(page: Page, services: Services, name: string, args: object = {}): Promise<Locator> {
  await listed(page, name);
  await open(page, '/');
  await send(page, `Use ${name}`);
  (await services.model()).call(name, args).end();
  return page.locator('.gb-call');
}

/** Ends the run, and gives what the model was told of the call. */
async function told(page: Page, services: Services): Promise<string> {
  const step = await services.model();
  step.say('Noted.').end();
  await expect(page.locator('.gb-answer')).toHaveText('Noted.');
  await idle(page);
  return step.last;
}

test.describe('server-everything', () => {
  const recorded = ['-c', 'tee heard | "$0" "$1" stdio', process.execPath, mcpServer('everything')];
  test.use({ settings: table('everything', 'sh', recorded, 'approval = "never"\ntimeout_seconds = 4') });

  test('progress moves the bar, and keeps a call alive past its timeout', async ({ page, services }) => {
    const card = await call(page, services, 'trigger-long-running-operation', { duration: 6, steps: 20 });
    await expect(card.getByRole('progressbar')).toHaveAttribute('value', /^[1-9]\d$/);
    await expect(card).toContainText(/\d+ of 20/);
    expect(await told(page, services)).toContain('Long running operation completed');
    await expect(card).toHaveAttribute('data-status', 'success');
  });

  test('Cancel reaches the server, and the model goes on', async ({ page, services, glassbox }) => {
    const card = await call(page, services, 'trigger-long-running-operation', { duration: 600, steps: 2000 });
    await expect(card).toContainText(/\d+ of 2000/);
    await button(card, 'Cancel').click();
    await expect(card).toHaveAttribute('data-status', 'cancelled');
    await expect.poll(() => readFileSync(join(glassbox.folder, 'heard'), 'utf8')).toContain('notifications/cancelled');
    expect(await told(page, services)).toMatch(/cancel/i);
  });

  test('an elicitation is a form, whose answer the server gets after a reload', async ({ page, services }) => {
    const card = await call(page, services, 'trigger-elicitation-request');
    const form = page.locator('.gb-ui[data-component=form]');
    await expect(card).toHaveAttribute('data-status', 'awaiting_input');
    await open(page);
    await expect(form).toContainText('Asked by everything');
    await form.locator('[name="field.name"]').fill('Test name');
    await form.locator('[name="field.integer"]').fill('7');
    await button(form, 'Submit').click();
    const result = await told(page, services);
    expect(result).toContain('Name: Test name');
    expect(result).toContain('Favorite Integer: 7');
    expect(result).toContain('Favorite Number: 3.14');
    await expect(card).toHaveAttribute('data-status', 'success');
  });

  test('a question that is cancelled ends its call on the server', async ({ page, services, glassbox }) => {
    const card = await call(page, services, 'trigger-elicitation-request');
    await expect(card).toHaveAttribute('data-status', 'awaiting_input');
    await button(card, 'Cancel').click();
    await expect(card).toHaveAttribute('data-status', 'cancelled');
    await expect.poll(() => readFileSync(join(glassbox.folder, 'heard'), 'utf8')).toContain('notifications/cancelled');
  });

  test('an image is shown, and the model is spared its bytes', async ({ page, services }) => {
    const card = await call(page, services, 'get-tiny-image');
    const result = await told(page, services);
    expect(result).toContain('image/png');
    expect(result).not.toContain('iVBOR');
    await expect(card.getByRole('img', { name: "The tool's image" })).toHaveJSProperty('naturalWidth', 20);
  });

  test('a resource can be downloaded', async ({ page, services }) => {
    const card = await call(page, services, 'get-resource-reference', { resourceType: 'Blob', resourceId: 2 });
    await told(page, services);
    const download = page.waitForEvent('download');
    await card.locator('.gb-resource a').click();
    expect(readFileSync(await (await download).path(), 'utf8')).toContain('Resource 2');
  });

  test('a structured result stays data', async ({ page, services }) => {
    await call(page, services, 'get-structured-content', { location: 'Chicago' });
    expect(Object.keys(JSON.parse(await told(page, services)))).toEqual(['temperature', 'conditions', 'humidity']);
  });
});

test.describe('server-filesystem', () => {
  test.use({ settings: table('files', process.execPath, [mcpServer('filesystem'), '.'], 'trusted = true') });

  test('a write waits for approval, and a read does not', async ({ page, services, glassbox }) => {
    const path = join(glassbox.folder, 'note.txt');
    const card = await call(page, services, 'write_file', { path, content: 'As proposed' });
    await expect(card).toHaveAttribute('data-status', 'awaiting_approval');
    await expect(card).toContainText('As proposed');
    expect(existsSync(path)).toBe(false);
    await button(card, 'Approve').click();
    expect(await told(page, services)).toContain('Successfully wrote');
    expect(readFileSync(path, 'utf8')).toBe('As proposed');

    await call(page, services, 'read_text_file', { path });
    expect(await told(page, services)).toContain('As proposed');
  });

  test('an edited write runs as edited', async ({ page, services, glassbox }) => {
    const path = join(glassbox.folder, 'note.txt');
    const card = await call(page, services, 'write_file', { path, content: 'As proposed' });
    await button(card, 'Edit').click();
    await card.getByLabel('Arguments', { exact: true }).fill(JSON.stringify({ path, content: 'As edited' }));
    await button(card, 'Approve').click();
    expect(await told(page, services)).toContain('Successfully wrote');
    expect(readFileSync(path, 'utf8')).toBe('As edited');
  });

  test('a denied write never runs, and the model hears why', async ({ page, services, glassbox }) => {
    const path = join(glassbox.folder, 'note.txt');
    const card = await call(page, services, 'write_file', { path, content: 'As proposed' });
    await button(card, 'Deny').click();
    await card.getByLabel('Reason').fill('Wrong folder');
    await button(card, 'Deny').click();
    expect(await told(page, services)).toContain('Wrong folder');
    expect(existsSync(path)).toBe(false);
  });
});

test.describe('beside a dead server and a silent one', () => {
  const dead = table('dead', 'sh', ['-c', 'echo "No licence found" >&2; exit 3']);
  const stubborn = 'process.on("SIGTERM", () => {}); fetch("SERVICES/alive")';
  const silent = table('silent', 'sh', ['-c', '"$0" -e "$1" & wait', process.execPath, stubborn]);
  test.use({ settings: dead + silent + table('files', process.execPath, [mcpServer('filesystem'), '.']) });

  test('the Tools page shows the last error, and the tools of the others', async ({ page }) => {
    await listed(page, 'No licence found');
    await listed(page, 'write_file');
    await open(page, '/tools');
    await expect(page.getByText(/exit status: 3.*No licence found/)).toBeVisible();
  });

  test("a server's own child ends after Glassbox is killed", async ({ services, glassbox }) => {
    let ended = false;
    (await services.next('/alive')).closed.then(() => {
      ended = true;
    });
    await glassbox.kill('SIGKILL');
    await expect.poll(() => ended).toBe(true);
  });
});
