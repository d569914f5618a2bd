import { button, expect, idle, open, postTool, send, test } from '../support/fixtures';

test('shows thought, call, progress, result and answer in order, through reloads', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'What is the weather in Paris?');
  const step = await services.model();
  const [indicator, card] = [page.locator('.gb-indicator'), page.locator('.gb-call')];
  await expect(indicator).toHaveText('Thinking');

  step.think('I should look it up.');
  await expect(page.locator('.gb-reasoning')).toContainText('I should look it up.');
  step.call('get_weather', '{"city": "Pa');
  await expect(card).toHaveAttribute('data-status', 'pending');
  await expect(card).toContainText('{"city": "Pa');
  await expect(indicator).toHaveText('Calling Weather');

  step.moreArguments('ris"}').end();
  await expect(card).toHaveAttribute('data-status', 'running');
  await services.locate();
  await open(page);
  await expect(card.getByRole('progressbar')).toBeVisible();
  await expect(card.locator('.gb-call-time')).toHaveText(/\d s/);
  await services.forecast();
  await expect(card).toHaveAttribute('data-status', 'success');
  await expect(card.locator('.gb-weather')).toContainText('18°C');
  await expect(card.locator('.gb-call-body')).toBeHidden();

  const answer = (await services.model()).say('It is **18');
  await expect(indicator).toHaveText('Writing');
  await open(page);
  answer.say(' degrees** in Paris.').end();
  await expect(page.locator('.gb-answer')).toHaveText('It is 18 degrees in Paris.');
  await idle(page);
  await expect(page.locator('.gb-turn > *')).toHaveClass([/said/, /reasoning/, /call/, /answer/, /actions/]);
  await expect(page.getByRole('link', { name: 'What is the weather in Paris?' })).toHaveAttribute('aria-current');
});

test('a dropped reply is marked and retried, and a failed run offers Retry', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Hello');
  const first = (await services.model()).say('Half a');
  await expect(page.locator('.gb-answer')).toHaveText('Half a');
  first.drop();
  await expect(page.locator('.gb-answer[data-abandoned]')).toContainText('broke off');
  await expect(page.locator('.gb-note')).toContainText('Retry 1 of 4');

  (await services.model()).json({ error: { message: 'Incorrect API key' } }, 401);
  await expect(page.locator('.gb-banner')).toContainText('key');
  await button(page, 'Retry').click();
  const again = await services.model();
  expect(again.last).toBe('Hello');
  again.say('Hi.').end();
  await expect(page.locator('.gb-answer').last()).toHaveText('Hi.');
  await expect(page.locator('.gb-banner')).toHaveCount(0);
});

test('queued messages can be edited and removed, and Stop from another tab holds them', async ({ page, services }) => {
  await open(page, '/c/queue');
  await send(page, 'first');
  const reply = (await services.model()).say('Kept text');
  const queue = page.locator('.gb-queue li');
  for (const [index, message] of ['second', 'third'].entries()) {
    await send(page, message);
    await expect(queue).toHaveCount(index + 1);
  }
  await button(queue.last(), 'Remove').click();
  await expect(queue).toHaveCount(1);
  await button(queue, 'Edit').click();
  await page.getByLabel('Queued message', { exact: true }).fill('second, edited');
  await button(queue, 'Save').click();
  await expect(queue).toContainText('second, edited');

  const other = await page.context().newPage();
  await open(other, '/c/queue');
  await button(other, 'Stop').click();
  await reply.closed;
  await expect(queue).toContainText('Held');
  await expect(page.locator('.gb-answer')).toHaveText('Kept text');
  expect(services.unanswered).toEqual([]);
  await button(queue, 'Send now').click();
  expect((await services.model()).last).toBe('second, edited');
});

test.describe('with a step limit', () => {
  test.use({ settings: 'max_steps = 1' });

  test('says so and goes on when asked', async ({ page, services }) => {
    await open(page, '/');
    await send(page, 'Go');
    (await services.model()).call('launch', {}).end();
    await expect(page.locator('.gb-call')).toContainText('There is no tool named');
    await expect(page.locator('.gb-note')).toContainText('limit of 1 steps');
    await button(page, 'Go on').click();
    (await services.model()).say('Done.').end();
    await expect(page.locator('.gb-answer')).toHaveText('Done.');
  });
});

test.describe('with a tool that needs approval', () => {
  test.use({ settings: postTool('order', 'Orders a part.', 'part') });

  test('shows nested arguments whole, and a queued message waits for the decision', async ({ page, services }) => {
    await open(page, '/');
    await send(page, 'Order one');
    const step = await services.model();
    await send(page, 'Then sum up');
    await expect(page.getByRole('list', { name: 'Queued messages' })).toContainText('Queued');
    step.call('order', { part: 'bolt', lines: [{ size: { thread: 'M8' } }] }).end();
    await expect(page.locator('.gb-call').getByText('M8')).toBeVisible();
    await expect(button(page, 'Send now')).toBeVisible();
    await button(page, 'Approve').click();
    (await services.next('/order')).json({});
    (await services.model()).say('Ordered.').end();
    expect((await services.model()).last).toBe('Then sum up');
  });

  test('waits across a crash, runs once, and builds a large result only when opened', async ({
    page,
    services,
    glassbox,
  }) => {
    await open(page, '/');
    await send(page, 'Order two');
    (await services.model()).call('order', { part: 'bolt' }).call('order', { part: 'nut' }).end();
    const [bolt, nut] = [page.locator('.gb-call').first(), page.locator('.gb-call').last()];
    await expect(nut).toHaveAttribute('data-status', 'awaiting_approval');
    await glassbox.kill();
    await glassbox.start();

    await button(bolt, 'Approve').click();
    const order = await services.next('/order');
    expect(order.body).toEqual({ part: 'bolt' });
    order.json({ lines: Array.from({ length: 5000 }, (_, line) => ({ line })) });
    await button(nut, 'Deny').click();
    await nut.getByLabel('Reason').press('Enter');
    (await services.model()).say('One ordered.').end();
    await expect(page.locator('.gb-answer')).toHaveText('One ordered.');
    expect(services.unanswered).toEqual([]);

    await expect(bolt.locator('li')).toHaveCount(0);
    await bolt.locator('summary').click();
    await bolt.getByText('[5000]').click();
    await expect(bolt.getByText('{1}')).toHaveCount(50);
  });
});

test.describe('with no model', () => {
  test.use({ model: '' });

  test('says how to set one', async ({ page }) => {
    await open(page, '/');
    await expect(page.locator('.gb-setup')).toContainText('OPENAI_API_KEY');
  });
});
