import { button, composer, expect, idle, open, send, test } from '../support/fixtures';

test('ten tabs follow one answer over six connections', async ({ page, context, services }) => {
  test.slow();
  await open(page, '/c/shared');
  await send(page, 'Count');
  const reply = (await services.model()).say('0');
  const tabs = [page];
  for (let tab = 1; tab < 10; tab++) {
    tabs.push(await context.newPage());
    await open(tabs[tab], '/c/shared');
    reply.say(` ${tab}`);
  }
  for (const tab of tabs) await expect(tab.locator('.gb-answer')).toHaveText('0 1 2 3 4 5 6 7 8 9');
  await button(tabs[4], 'Stop').click();
  for (const tab of tabs) await idle(tab);
});

test('a dropped connection resumes with no gap or repeat', async ({ page, context, services }) => {
  await open(page, '/');
  await send(page, 'Count');
  const reply = (await services.model()).say('one 一 ');
  await expect(page.locator('.gb-answer')).toHaveText('one 一');
  await context.setOffline(true);
  await expect(page.getByText('Reconnecting')).toBeVisible();
  reply.say('two 二 ');
  await context.setOffline(false);
  reply.say('three 三').end();
  await expect(page.locator('.gb-answer')).toHaveText('one 一 two 二 three 三');
  await expect(page.getByText('Reconnecting')).toBeHidden();
});

test('after a crash the page reconnects, keeps what it showed, and gets the whole answer', async ({
  page,
  services,
  glassbox,
}) => {
  await open(page, '/');
  await send(page, 'Hello');
  (await services.model()).say('Seen before the crash');
  await expect(page.locator('.gb-answer')).toHaveText('Seen before the crash');
  await glassbox.kill();
  await expect(page.getByText('Reconnecting')).toBeVisible();
  await glassbox.start();
  (await services.model()).say('Asked for again').end();
  await expect(page.locator('.gb-answer').last()).toHaveText('Asked for again');
  await idle(page);
  await open(page);
  await expect(page.locator('.gb-answer[data-abandoned]')).toContainText('Seen before the crash');
});

test('a draft survives a reload and a failed send', async ({ page, services, glassbox }) => {
  await open(page, '/');
  await composer(page).fill('Half a thought');
  await open(page);
  await expect(composer(page)).toHaveValue('Half a thought');

  await glassbox.kill();
  await composer(page).press('Enter');
  const alert = page.getByRole('alert').filter({ hasText: "can't be reached" });
  await expect(alert).toBeVisible();
  await expect(composer(page)).toHaveValue('Half a thought');
  await expect(page.getByText('Reconnecting')).toBeVisible();
  await glassbox.start();
  await expect(alert).toBeHidden();
  await composer(page).press('Enter');
  expect((await services.model()).last).toBe('Half a thought');
  await expect(page).toHaveURL(/\/c\//);
  await open(page, '/');
  await expect(composer(page)).toHaveValue('');
});

test('a conversation that is slow to open says so, and one that fails opens by itself later', async ({
  page,
  services,
}) => {
  await open(page, '/');
  await send(page, 'Hello');
  (await services.model()).say('Hi.').end();
  await page.getByRole('link', { name: 'Tools' }).click();
  let fail = () => {};
  const failed = new Promise<void>((resolve) => {
    fail = resolve;
  });
  await page.route('**/api/page/open', (route) => failed.then(() => route.abort()));
  await page.getByRole('link', { name: 'Hello' }).click();
  await expect(page.getByText('Loading…')).toBeVisible();
  fail();
  await expect(page.getByRole('alert')).toContainText("The server can't be reached.");
  await page.unrouteAll({ behavior: 'wait' });
  await expect(page.locator('.gb-answer')).toHaveText('Hi.');
});
