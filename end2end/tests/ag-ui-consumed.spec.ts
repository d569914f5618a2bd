// Glassbox in front of an AG-UI agent, whose runs each test answers by hand.

import { RunAgentInputSchema } from '@ag-ui/core/schemas';
import type { Page } from '@playwright/test';
import { test } from '../support/client';
import { button, expect, idle, open, send } from '../support/fixtures';
import type { Exchange, Services } from '../support/services';

const agent = '[model]\nprovider = "ag-ui"\nbase_url = "SERVICES/agent/"';
const approval = {
  type: 'object',
  properties: { approved: { type: 'boolean' }, editedArgs: { type: 'object' }, reason: { type: 'string' } },
  required: ['approved'],
};

test.use({ model: agent });

/** One run of the agent. */
class Run {
  readonly input;

  constructor(readonly exchange: Exchange) {
    this.input = RunAgentInputSchema.parse(exchange.body);
  }

  static async next(services: Services): Promise<Run> {
    const run = new Run(await services.next('/agent/'));
    return run.emit('RUN_STARTED', { threadId: run.input.threadId, runId: run.input.runId });
  }

  emit(type: string, fields: object = {}): this {
    this.exchange.event({ type, ...fields });
    return this;
  }

  say(messageId: string, delta: string): this {
    return this.emit('TEXT_MESSAGE_CHUNK', { messageId, delta });
  }

  call(toolCallId: string, toolCallName: string, args: object): this {
    this.emit('TOOL_CALL_START', { toolCallId, toolCallName, parentMessageId: `asks-${toolCallId}` });
    return this.emit('TOOL_CALL_ARGS', { toolCallId, delta: JSON.stringify(args) }).emit('TOOL_CALL_END', {
      toolCallId,
    });
  }

  result(toolCallId: string, result: object): this {
    return this.emit('TOOL_CALL_RESULT', {
      messageId: `gives-${toolCallId}`,
      toolCallId,
      content: JSON.stringify(result),
    });
  }

  end(outcome?: object): void {
    this.emit('RUN_FINISHED', { threadId: this.input.threadId, runId: this.input.runId, outcome });
    this.exchange.response.end();
  }

  ask(...interrupts: object[]): void {
    this.end({ type: 'interrupt', interrupts });
  }
}

async function begin(page: Page, services: Services): Promise<Run> {
  await open(page, '/c/remote');
  await send(page, 'Begin');
  return Run.next(services);
}

async function askToPay(page: Page, services: Services): Promise<Run> {
  const run = (await begin(page, services)).call('c1', 'pay', { amount: 5 });
  run.ask({ id: 'i1', reason: 'tool_call', toolCallId: 'c1', responseSchema: approval });
  await expect(page.locator('.gb-call')).toHaveAttribute('data-status', 'awaiting_approval');
  return run;
}

test('its calls are cards that run nothing here, and its thread and state go on', async ({ page, services }) => {
  const first = await begin(page, services);
  expect(first.input).toMatchObject({
    protocolVersion: '1.0',
    tools: [],
    messages: [{ role: 'user', content: 'Begin' }],
  });
  first.emit('REASONING_MESSAGE_CHUNK', { messageId: 'r', delta: 'Hm' }).emit('FROM_THE_FUTURE');
  first.emit('REASONING_ENCRYPTED_VALUE', { subtype: 'message', entityId: 'r', encryptedValue: 'sealed' });
  first.call('c1', 'get_weather', { city: 'Paris' }).emit('STATE_SNAPSHOT', { snapshot: { cities: [] } });
  const card = page.locator('.gb-call');
  await expect(card).toHaveAttribute('data-status', 'running');
  await expect(card.getByRole('button')).toHaveCount(0);
  first.emit('STATE_DELTA', { delta: [{ op: 'add', path: '/last', value: 'Paris' }] });
  await expect(page.locator('.gb-state')).toContainText('Paris');

  await open(page);
  first.emit('STATE_DELTA', {
    delta: [
      { op: 'remove', path: '/last' },
      { op: 'remove', path: '/none' },
    ],
  });
  first.result('c1', { degrees: 18 }).say('m1', 'Mild.').say('m2', 'Anything else?').end();
  await expect(page.locator('.gb-answer p')).toHaveText(['Mild.', 'Anything else?']);
  await expect(card).toHaveAttribute('data-status', 'success');

  await send(page, 'No');
  const second = await Run.next(services);
  expect(second.input).toMatchObject({ threadId: first.input.threadId, state: { cities: [], last: 'Paris' } });
  expect(second.input.messages).toMatchObject([
    first.input.messages[0],
    { id: 'r', role: 'reasoning', encryptedValue: 'sealed' },
    { id: 'asks-c1', toolCalls: [{ id: 'c1', function: { name: 'get_weather', arguments: '{"city":"Paris"}' } }] },
    { id: 'gives-c1', toolCallId: 'c1', content: '{"degrees":18}' },
    { id: 'm1' },
    { id: 'm2' },
    { role: 'user', content: 'No' },
  ]);
  second.emit('TOOL_CALL_CHUNK', { toolCallId: 'c2', toolCallName: 'get_weather', delta: '{"city":' });
  second.emit('TOOL_CALL_CHUNK', { delta: '"Lyon"}' }).end();
  await expect(card.last()).toContainText(/Lyon.*ended without giving a result/s);
  await idle(page);
  await expect(button(page, 'Retry this call')).toHaveCount(0);
  expect(services.unanswered).toEqual([]);
});

test('what is only in a snapshot is shown, once', async ({ page, services }) => {
  const run = (await begin(page, services)).say('m1', 'Looking.');
  const call = { id: 'c1', type: 'function', function: { name: 'look', arguments: '{}' } };
  const messages = [
    ...run.input.messages,
    { id: 'other', role: 'assistant', content: 'Looking.', toolCalls: [call] },
    { id: 't', role: 'tool', toolCallId: 'c1', content: 'Found' },
    { id: 'm2', role: 'assistant', content: 'Here it is.' },
  ];
  run.emit('MESSAGES_SNAPSHOT', { messages }).emit('MESSAGES_SNAPSHOT', { messages }).end();
  await expect(page.locator('.gb-answer')).toHaveText(['Looking.', 'Here it is.']);
  await expect(page.locator('.gb-call')).toHaveAttribute('data-status', 'success');
  await send(page, 'Thanks');
  expect((await Run.next(services)).input.messages.slice(0, -1)).toEqual(messages);
});

test('its interrupts wait through a restart, and are answered in one run', async ({ page, services, glassbox }) => {
  const first = (await begin(page, services)).call('c1', 'pay', { amount: 5 }).call('c2', 'mail', { to: 'Bank' });
  const seats = { type: 'object', properties: { seats: { type: 'integer' } }, required: ['seats'] };
  first.ask(
    { id: 'i1', reason: 'tool_call', toolCallId: 'c1', responseSchema: approval },
    { id: 'i2', reason: 'tool_call', toolCallId: 'c2' },
    { id: 'i3', reason: 'input_required', message: 'How many?', responseSchema: seats },
    { id: 'i4', reason: 'other', message: 'Which city?' },
    { id: 'i5', reason: 'confirmation', message: 'Sure?' },
    { id: 'i6', reason: 'confirmation', message: 'In time?', expiresAt: '2020-01-01T00:00:00Z' },
  );
  const panel = (name: string) => page.getByRole('group', { name, exact: true });
  await expect(panel('Sure?')).toBeVisible();
  await idle(page);
  await glassbox.kill();
  await glassbox.start();
  await open(page);

  const [pay, mail] = await page.locator('.gb-call').all();
  for (const card of [mail, pay]) {
    await button(card, 'Edit').click();
    await card.getByRole('textbox').fill('{"amount": 6}');
    await button(card, 'Approve').click();
    if (card === mail) await expect(page.getByText('This agent takes no edits')).toBeVisible();
  }
  await button(mail, 'Back').click();
  await button(mail, 'Deny').click();
  await mail.getByRole('textbox').press('Enter');
  await panel('How many?').getByLabel('Seats').fill('2');
  await button(panel('How many?'), 'Submit').click();
  await panel('Which city?').getByLabel('Answer').fill('Lyon');
  await button(panel('Which city?'), 'Submit').click();
  await button(panel('Sure?'), 'Cancel').click();
  expect(services.unanswered).toEqual([]);
  await button(panel('In time?'), 'Confirm').click();

  const second = await Run.next(services);
  expect(second.input.threadId).toBe(first.input.threadId);
  expect(second.input.resume).toEqual([
    { interruptId: 'i1', status: 'resolved', payload: { approved: true, editedArgs: { amount: 6 } } },
    { interruptId: 'i2', status: 'resolved', payload: { approved: false } },
    { interruptId: 'i3', status: 'resolved', payload: { seats: 2 } },
    { interruptId: 'i4', status: 'resolved', payload: 'Lyon' },
    { interruptId: 'i5', status: 'resolved', payload: false },
    { interruptId: 'i6', status: 'cancelled' },
  ]);
  second
    .call('c1', 'pay', { amount: 6 })
    .result('c1', { paid: 6 })
    .result('c2', { denied: true })
    .say('m', 'Paid.')
    .end();
  await expect(page.locator('.gb-answer')).toHaveText('Paid.');
  await expect(pay).toHaveAttribute('data-status', 'success');
  await expect(mail).toHaveAttribute('data-status', 'cancelled');
  await expect(page.locator('.gb-call[data-status=success]')).toHaveCount(5);
});

test('an answer that the agent never got is asked for again, and a tool can be allowed', async ({ page, services }) => {
  const first = await askToPay(page, services);
  await button(page, 'Approve').click();
  (await services.next('/agent/')).json({ detail: 'Starting up' }, 503);
  await expect(page.locator('.gb-note')).toContainText('Starting up');
  await button(page, 'Allow for this conversation').click();

  const second = (await Run.next(services)).result('c1', {}).call('c2', 'pay', { amount: 7 });
  expect(second.input).toMatchObject({ threadId: first.input.threadId, resume: [{ interruptId: 'i1' }] });
  second.ask({ id: 'i2', reason: 'tool_call', toolCallId: 'c2' });
  expect((await Run.next(services)).input.resume).toMatchObject([{ interruptId: 'i2', payload: { approved: true } }]);
});

test('an unanswered interrupt and a regenerated answer each start a new thread', async ({ page, services }) => {
  const first = await askToPay(page, services);
  await send(page, 'Never mind');
  const second = await Run.next(services);
  expect(second.input.resume).toBeUndefined();
  expect(second.input.messages.at(-2)).toMatchObject({
    role: 'tool',
    content: expect.stringContaining('Not answered'),
  });
  second.say('m', 'Fine.').end();
  await expect(page.locator('.gb-answer')).toHaveText('Fine.');
  await idle(page);
  await button(page.locator('.gb-turn').last(), 'Regenerate').click();
  const third = await Run.next(services);
  expect(third.input.messages.at(-1)).toMatchObject({ content: 'Never mind' });
  expect(new Set([first, second, third].map((run) => run.input.threadId)).size).toBe(3);
});

test('masked values reach no page, even when the agent repeats them', async ({ page, services, client }) => {
  const secret = 'tr0ub4dor-and-3';
  const done = client.go('Sign up');
  const run = (await Run.next(services)).call('c1', 'sign_up', {}).result('c1', { password: secret });
  run
    .emit('STATE_SNAPSHOT', { snapshot: { note: `It is ${secret}` } })
    .say('m', 'Use tr0ub')
    .say('m', '4dor-and-3.')
    .end();
  await done;
  expect(client.said('assistant')).toEqual(['Use [masked].']);
  expect(client.state.glassbox.agent).toEqual({ note: 'It is [masked]' });
  expect(await (await page.request.get('/c/thread')).text()).not.toContain(secret);

  const again = client.go('Again');
  const next = await Run.next(services);
  expect(next.input.state).toEqual({ note: `It is ${secret}` });
  next.end({ type: 'cancelled' });
  expect(await again).toEqual({ type: 'cancelled' });
});

test.describe('with a fallback', () => {
  test.use({ settings: '[fallback_model]\nbase_url = "SERVICES/v1"\nname = "spare"' });

  const mishaps: Record<string, (run: Run) => unknown> = {
    'connection to the agent was lost': (run) => run.exchange.drop(),
    'its run had not ended': (run) => run.exchange.response.end(),
    'The agent failed: Out of ink': (run) => run.emit('RUN_ERROR', { message: 'Out of ink' }),
    "isn't AG-UI": (run) => run.emit('TOOL_CALL_RESULT'),
  };

  test('a run that fails is repeated only by Retry', async ({ page, services }) => {
    let run = await begin(page, services);
    for (const [message, mishap] of Object.entries(mishaps)) {
      run.call('c', 'pay', {});
      await expect(page.locator('.gb-call').last()).toHaveAttribute('data-status', 'running');
      mishap(run);
      await expect(page.locator('.gb-banner[role=alert]')).toContainText(message);
      await expect(page.locator('.gb-call').last()).toContainText('Outcome unknown');
      expect(services.unanswered).toEqual([]);
      await button(page, 'Retry').click();
      run = await Run.next(services);
      expect(run.input.messages.at(-1)?.content).toContain('it may have taken effect');
    }
    await button(page, 'Stop').click();
    await run.exchange.closed;
  });

  test('a run is not repeated after a crash', async ({ page, services, glassbox }) => {
    await begin(page, services);
    await glassbox.kill();
    await glassbox.start();
    await open(page);
    await expect(page.locator('.gb-banner[role=alert]')).toContainText(
      "Its tools may have run, so it wasn't asked again.",
    );
    await expect(button(page, 'Retry')).toBeVisible();
    expect(services.unanswered).toEqual([]);
  });
});

test.describe('added on the page', () => {
  test.use({ model: '' });

  test('it gets its key, and neither a test nor a title starts a run', async ({ page, services, glassbox }) => {
    await glassbox.kill();
    await glassbox.start('auto_titles = true');
    await open(page, '/models');
    await page.getByLabel('Service').selectOption('ag-ui');
    await page.getByLabel('Address').fill(`${services.url}/agent/`);
    await page.getByLabel('API key').fill('agent-key');
    await page.getByLabel('Model name').fill('Planner');
    await button(page, 'Save').click();
    await expect(page.getByRole('heading', { name: /^Planner/ })).toBeVisible();
    await button(page, 'Test').click();
    await expect(page.getByText('only a message starts it')).toBeVisible();

    const first = await begin(page, services);
    expect(first.exchange.headers.authorization).toBe('Bearer agent-key');
    first.say('m', 'Hello.').end();
    await expect(page.locator('.gb-answer')).toHaveText('Hello.');
    await idle(page);
    await send(page, 'Next');
    expect((await Run.next(services)).input.messages.at(-1)?.content).toBe('Next');
    expect(services.unanswered).toEqual([]);
  });
});
