import { button, expect, idle, open, postTool, send, test } from '../support/fixtures';

test.use({ settings: `${postTool('report', 'Builds a report.', 'topic')}\napproval = "never"` });

test('one failed call is retried, and the model goes on from its new result', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Report');
  (await services.model()).call('report', { topic: 'sales' }).end();
  (await services.next('/report')).json({ error: 'No such topic yet' }, 404);
  (await services.model()).say('It failed.').end();
  await button(page, 'Retry this call').click();
  (await services.next('/report')).json({ total: 42 });
  const step = await services.model();
  expect(JSON.stringify(step.body.messages)).not.toContain('It failed.');
  step.say('It is 42.').end();
  await expect(page.locator('.gb-answer:not([data-abandoned])')).toHaveText('It is 42.');
});

test('a call goes to the background, and its end brings a notification and an answer', async ({ page, services }) => {
  await page.addInitScript(() => {
    class Recorded {
      static permission = 'granted';
      constructor(title: string, options: NotificationOptions) {
        document.documentElement.dataset.notified = `${title}: ${options.body}`;
      }
    }
    Object.assign(window, { Notification: Recorded });
  });
  await open(page, '/');
  await send(page, 'Report');
  (await services.model()).call('report', { topic: 'sales' }).end();
  const report = await services.next('/report');
  await button(page, 'Run in the background').click();
  (await services.model()).say('It is under way.').end();
  await idle(page);
  await open(page);
  const tray = page.getByRole('list', { name: 'In the background' });
  await expect(tray).toContainText('Report');

  report.json({ total: 42 });
  await expect(page.locator('html')).toHaveAttribute('data-notified', 'Report: Done');
  const step = await services.model();
  expect(step.last).toContain('"total":42');
  await expect(tray).toBeEmpty();
});

test.describe('browser tools', () => {
  test.use({
    timezoneId: 'Asia/Tokyo',
    geolocation: { latitude: 35.7, longitude: 139.7 },
    permissions: ['geolocation'],
  });

  test('one of two tabs gives the time, and the location needs consent', async ({ page, services, context }) => {
    const finished: string[] = [];
    context.on('request', (request) => {
      if (request.postData()?.includes('finish_call')) finished.push(request.url());
    });
    await open(await context.newPage(), '/c/where');
    await open(page, '/c/where');
    await send(page, 'Where am I?');
    (await services.model()).call('get_local_time', {}).end();
    const step = await services.model();
    expect(JSON.parse(step.last)).toMatchObject({ zone: 'Asia/Tokyo', utc_offset_minutes: 540 });
    step.call('get_location', {}).end();
    await button(page, 'Approve').click();
    expect(JSON.parse((await services.model()).last)).toMatchObject({ latitude: 35.7, longitude: 139.7 });
    await expect.poll(() => finished).toHaveLength(2);
  });
});

test('a tool that is switched off is not offered in that conversation alone', async ({ page, services }) => {
  await open(page, '/');
  await page.getByRole('link', { name: 'Tools' }).click();
  const switched = page.waitForResponse('**/api/page/command');
  await page.getByRole('switch', { name: /report/ }).uncheck();
  await switched;
  await open(page);
  await expect(page.getByRole('switch', { name: /report/ })).not.toBeChecked();
  await page.getByRole('link', { name: 'Back to the conversation' }).click();
  await send(page, 'Hello');
  expect(JSON.stringify((await services.model()).body.tools)).not.toContain('Builds a report');

  await open(page, '/');
  await send(page, 'Hello');
  expect(JSON.stringify((await services.model()).body.tools)).toContain('Builds a report');
});

test('SIGTERM waits for a call that could not be repeated', async ({ page, services, glassbox }) => {
  await open(page, '/');
  await send(page, 'Report');
  (await services.model()).call('report', { topic: 'sales' }).end();
  const report = await services.next('/report');
  const stopped = glassbox.kill('SIGTERM');
  await expect(async () => expect(page.request.get('/healthz')).rejects.toThrow()).toPass();
  report.json({ total: 42 });
  await stopped;
  await glassbox.start();
  await open(page);
  await expect(page.locator('.gb-call')).toHaveAttribute('data-status', 'success');
});
