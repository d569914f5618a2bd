import type { Locator, Page } from '@playwright/test';
import { button, expect, idle, open, postTool, send, test } from '../support/fixtures';
import type { Exchange, Services } from '../support/services';

test.use({
  model: `[model]
provider = "openai-compatible"
base_url = "SERVICES/v1"
name = "scripted"
context_window = 8000`,
  settings: `[prices.scripted]
input = 2
output = 10

[[http_tools]]
name = "lookup"
description = "Looks up a key."
url = "SERVICES/lookup"
method = "GET"
cache_seconds = 60
parameters = { type = "object", properties = { key = { type = "string" } } }

${postTool('publish', 'Publishes a text.', 'text')}`,
});

function counted(step: Exchange, sent: number, written: number): Exchange {
  return step.event({ choices: [], usage: { prompt_tokens: sent, completion_tokens: written } });
}

function rows(page: Page): Locator {
  return page.locator('.gb-waterfall tbody tr');
}

function fact(scope: Locator, name: string): Locator {
  return scope.locator(`dt:text-is("${name}") + dd`);
}

async function inspect(page: Page): Promise<void> {
  await page.getByRole('link', { name: 'Inspect', exact: true }).last().click();
  await expect(page.locator('.gb-totals')).toBeVisible();
}

async function show(page: Page, row: number, tab: string): Promise<Locator> {
  await rows(page).nth(row).click();
  await button(page, tab).click();
  return page.locator('.gb-details');
}

/** A turn with a failed request, a call, the same call from the cache, an approval and an answer. */
async function eventful(page: Page, services: Services): Promise<void> {
  await open(page, '/');
  await send(page, 'Publish the total');
  (await services.model()).json({ error: { message: 'Overloaded' } }, 503);
  counted((await services.model()).think('I need the total.').call('lookup', { key: 'total' }), 1200, 30).end();
  (await services.next('/lookup')).json({ total: 42, api_key: 'sk-very-secret-value' });
  counted((await services.model()).call('lookup', { key: 'total' }).call('publish', { text: '42' }), 1300, 20).end();
  await button(page, 'Approve').click();
  (await services.next('/publish')).json({ published: true });
  counted((await services.model()).say('Published **42**.'), 1500, 50).end();
  await expect(page.locator('.gb-answer')).toHaveText('Published 42.');
  await idle(page);
}

test('the waterfall shows requests, retries, calls, cache hits and waits, and why', async ({ page, services }) => {
  await eventful(page, services);
  await inspect(page);
  await expect(rows(page)).toContainText([
    'scriptedFailed',
    'Before retry 1 of 4',
    'scriptedDone',
    'LookupDone',
    'scriptedDone',
    'LookupCached',
    'PublishDone',
    'The person',
    'scriptedDone',
  ]);
  await expect(fact(page.locator('.gb-totals'), 'Tokens in')).toHaveText('4,000');
  await expect(fact(page.locator('.gb-totals'), 'Cost')).toHaveText('$0.0090');

  await open(page);
  await expect(await show(page, 0, 'Overview')).toContainText('Overloaded');
  await expect(fact(await show(page, 2, 'Overview'), 'What followed')).toContainText('asked for Lookup');
  await expect(await show(page, 6, 'Overview')).toContainText('Waiting for approval');
  await expect(await show(page, 2, 'Received')).toContainText('I need the total.');
  await expect(await show(page, 3, 'Received')).toContainText('[masked]');

  const sent = await show(page, 4, 'Sent');
  await expect(sent).toContainText('{"total":42,"api_key":"[masked]"}');
  await expect(sent).not.toContainText('Published');
  await sent.getByText('System prompt').click();
  await expect(sent).toContainText('You are a helpful assistant');
  await sent.getByText(/^Tools \(\d+\)$/).click();
  await expect(sent.locator('.gb-json-key', { hasText: 'publish' })).toBeVisible();
});

test('events are filtered, and the replay shows each moment with nothing to click', async ({ page, services }) => {
  await eventful(page, services);
  await inspect(page);
  await button(page, 'Events').click();
  await expect(page.locator('.gb-event').first()).toContainText('user_message');
  const types = await page.locator('.gb-event summary').allTextContents();
  await page.getByLabel('Filter events').fill('tool_result -published');
  await expect(page.locator('.gb-event')).toHaveCount(2);
  await page.locator('.gb-event summary').first().click();
  await expect(page.locator('.gb-event .gb-json')).toContainText('[masked]');

  await button(page, 'Replay').click();
  const [replay, slider] = [page.locator('.gb-replay'), page.getByRole('slider')];
  await expect(replay).toContainText('Published 42.');
  await slider.fill(String(types.findIndex((line) => line.includes('"status":"waiting"'))));
  await expect(replay).toContainText('Needs approval');
  await expect(replay).not.toContainText('Published 42.');
  const approve = replay.locator('button', { hasText: 'Approve' }).first();
  await approve.focus();
  await expect(approve).not.toBeFocused();
  await slider.press('Home');
  await expect(replay.locator('.gb-call')).toHaveCount(0);
  await expect(replay.locator('.gb-indicator')).toHaveText('Thinking');
});

test('a live run grows in the inspector, and the chat asks for none of it', async ({ page, services }) => {
  const asked: string[] = [];
  page.on('request', (request) => asked.push(request.url()));
  await open(page, '/');
  await send(page, 'Look');
  const step = (await services.model()).say('Let me');
  await expect(page.locator('.gb-answer')).toHaveText('Let me');
  expect(asked.filter((url) => url.includes('inspect'))).toEqual([]);
  await inspect(page);
  const received = await show(page, 0, 'Received');
  await expect(received).toContainText('Let me');
  step.say(' look.').call('lookup', { key: 'a' }).end();
  await expect(received).toContainText('Let me look.');
  await expect(rows(page).nth(1)).toContainText('Running');

  await button(page, 'Replay').click();
  await expect(page.locator('.gb-replay .gb-call-time')).toHaveText('0 s');
  (await services.next('/lookup')).json({ a: 1 });
  (await services.model()).say('It is 1.').end();
  await expect(page.locator('.gb-replay')).toContainText('It is 1.');
  await expect(fact(page.locator('.gb-totals'), 'Status')).toHaveText('Completed');
});

test('an old step shows the messages that it was sent, summary and all', async ({ page, services, request }) => {
  const steps: { turn: number; messages: (string | null)[] }[] = [];
  let summarised = 0;
  let summary = { turn: 0, input: '' };
  for (let number = 0; number < 26; number++) {
    const message = `Message ${number}. ${number ? '' : 'password: hunter2hunter2 '}${'word '.repeat(300)}`;
    const answer = request.post('/chat/stream', { data: { sessionId: 'long', message } });
    let step = await services.model();
    const input = step.body.tools ? '' : step.last;
    for (; !step.body.tools; step = await services.model()) {
      step.say(`Notes ${++summarised}.`).end();
    }
    step.say(`Answer ${number}.`).end();
    const turn = Number(/"seq":(\d+)[^\n]*"user_message"/.exec(await (await answer).text())?.[1]);
    if (input && !summary.turn) summary = { turn, input };
    steps.push({ turn, messages: step.body.messages.slice(1).map(({ content }) => content) });
  }
  expect(summarised).toBeGreaterThan(1);
  for (const { turn, messages } of [steps[2], steps[13], steps[19], steps[25]]) {
    await open(page, `/c/long/inspect/${turn}`);
    const sent = await show(page, -1, 'Sent');
    await expect(sent.locator('.gb-json-text').last()).toContainText('Message');
    if (messages.length > 20) await sent.getByText('Show earlier messages').click();
    await expect(sent.locator('.gb-json-text')).toHaveText(messages.map(String));
  }

  await open(page, `/c/long/inspect/${summary.turn}`);
  const row = (await rows(page).allInnerTexts()).findIndex((text) => text.includes('Summary by'));
  const sent = (await show(page, row, 'Sent')).locator('.gb-json-text');
  await expect(sent).toContainText(summary.input.slice(0, 300).replace('hunter2hunter2', '[masked]'));
  await expect(await show(page, row, 'Received')).toContainText('Notes 1.');
});

test('each branch shows its own history', async ({ page, services }) => {
  await open(page, '/');
  for (const word of ['One', 'Two']) {
    await send(page, word);
    (await services.model()).say(`Heard ${word}.`).end();
    await expect(page.locator('.gb-answer').last()).toHaveText(`Heard ${word}.`);
    await idle(page);
  }
  const left = await page.getByRole('link', { name: 'Inspect', exact: true }).last().getAttribute('href');
  await button(page, 'Regenerate').first().click();
  (await services.model()).say('Heard again.').end();
  await expect(page.locator('.gb-answer')).toHaveText(['Heard again.']);
  await open(page, String(left));
  await expect((await show(page, 0, 'Sent')).locator('.gb-json-text')).toHaveText(['One', 'Heard One.', 'Two']);
});

test('a turn that does not exist says so', async ({ page }) => {
  await open(page, '/c/none/inspect/7');
  await expect(page.getByRole('alert')).toContainText('no such turn');
});
