// The official AG-UI client drives Glassbox.

import type { Message } from '@ag-ui/core';
import { type Client, test } from '../support/client';
import { expect, open, postTool } from '../support/fixtures';
import { mcpServer } from '../support/programs';
import type { Services } from '../support/services';

const success = { type: 'success' };
const paint = { name: 'paint', description: 'Paints the page.', parameters: { type: 'object' } };

test.use({ settings: postTool('pay', 'Pays a bill.', 'amount', 'number') });

/** Ends the run with a line of text, and gives all that the model was told. */
async function conclude(services: Services, run: Promise<unknown>, text = 'Done.'): Promise<string> {
  const step = await services.model();
  step.say(text).end();
  expect(await run).toEqual(success);
  return step.body.messages.map((message) => message.content).join('\n');
}

async function askToPay(client: Client, services: Services, ...amounts: number[]): Promise<void> {
  const run = client.go('Pay');
  amounts.reduce((step, amount) => step.call('pay', { amount }), await services.model()).end();
  expect(await run).toMatchObject({ type: 'interrupt' });
}

function input(runId: string, messages: object[], more: object = {}): { data: object } {
  return { data: { threadId: 'thread', runId, messages, ...more } };
}

test('a run streams reasoning, text, a call and its result, and is in the page', async ({ client, services, page }) => {
  client.setState({ theme: 'dark' });
  const run = client.go('Weather?', { context: [{ description: 'City', value: 'Paris' }] });
  const step = (await services.model()).think('Look it up.').say('One moment.').call('get_weather', '{"city":');
  expect(step.last).toMatch(/City: Paris\nIts state: {"theme":"dark"}\n.*\n\nWeather\?$/);
  await client.hears('TOOL_CALL_ARGS');
  step.moreArguments('"Paris"}').event({ choices: [], usage: { prompt_tokens: 30, completion_tokens: 5 } });
  step.end();
  await services.locate();
  await services.forecast();
  await conclude(services, run, 'It is mild.');

  expect(client.messages.filter((message) => message.role !== 'activity')).toMatchObject([
    { role: 'user' },
    { role: 'reasoning', content: 'Look it up.' },
    { content: 'One moment.', toolCalls: [{ function: { name: 'get_weather', arguments: '{"city":"Paris"}' } }] },
    { role: 'tool', content: expect.stringContaining('18.2') },
    { role: 'assistant', content: 'It is mild.' },
  ]);
  expect(client.messages).toContainEqual(expect.objectContaining({ activityType: 'glassbox.progress' }));
  expect(client.events.filter((event) => event.type === 'STEP_FINISHED')).toHaveLength(2);
  expect(client.events.at(-1)?.usage).toEqual([
    { model: 'scripted', inputTokens: 30, outputTokens: 5, totalTokens: 35 },
  ]);
  expect(client.state).toEqual({ theme: 'dark', glassbox: { conversationId: 'thread', flow: null } });

  const told = await conclude(services, client.go('Thanks'));
  expect(told.match(/It is mild/g)).toHaveLength(1);
  expect(told).not.toContain('City: Paris');
  await open(page, '/c/thread');
  await expect(page.locator('.gb-answer')).toHaveText(['One moment.', 'It is mild.', 'Done.']);
});

test('a reply that breaks off, a failure and Stop each end in order', async ({ client, services, request }) => {
  let run = client.go('Hello');
  const broken = (await services.model()).say('Hel').call('pay', '{"amo');
  await client.hears('TOOL_CALL_ARGS');
  broken.drop();
  (await services.model()).json({ error: { message: 'No such model' } }, 400);
  expect(await run).toContain('No such model');
  expect(client.events).toContainEqual(expect.objectContaining({ type: 'CUSTOM', name: 'glassbox.abandoned' }));
  await conclude(services, client.go());

  run = client.go('Again');
  (await services.model()).think('Hm').say('Well').call('pay', '{"amo');
  await client.hears('TOOL_CALL_ARGS');
  await request.post('/api/conversations/thread/commands', { data: { type: 'stop' } });
  expect(await run).toEqual({ type: 'cancelled' });
  expect(client.said('tool').at(-1)).toBe('Stopped before it ran.');
});

test('approvals outlast a restart, and are answered together', async ({ client, services, glassbox }) => {
  await askToPay(client, services, 1, 2, 3);
  const [first, second, third] = client.pendingInterrupts;
  expect(first).toMatchObject({ reason: 'tool_call', responseSchema: { required: ['approved'] } });
  await glassbox.kill();
  await glassbox.start();

  const run = client.go(undefined, {
    resume: [
      { interruptId: first.id, status: 'resolved', payload: { approved: true, editedArgs: { amount: 10 } } },
      { interruptId: second.id, status: 'resolved', payload: { approved: false, reason: 'Paid already' } },
      { interruptId: third.id, status: 'cancelled' },
    ],
  });
  const payment = await services.next('/pay');
  expect(payment.body).toEqual({ amount: 10 });
  payment.json({ receipt: 7 });
  expect(await conclude(services, run)).toContain('Paid already');
  expect(client.messages).toContainEqual(
    expect.objectContaining({ toolCallId: first.toolCallId, content: '{"receipt":7}' }),
  );
  expect(client.said('tool')).toHaveLength(3);
  expect(services.unanswered).toEqual([]);
});

test('a new message comes after the answers that it is sent with', async ({ client, services }) => {
  await askToPay(client, services, 1);
  const moved = client.go('Never mind', { resume: [{ interruptId: client.interrupt.id, status: 'cancelled' }] });
  expect(await conclude(services, moved)).toMatch(/Denied.*\nNever mind$/);

  await askToPay(client, services, 2);
  const resume = [{ interruptId: client.interrupt.id, status: 'resolved' as const, payload: { approved: true } }];
  const run = client.go('And then?', { resume });
  (await services.next('/pay')).json({ receipt: 8 });
  (await services.model()).say('Paid.').end();
  await conclude(services, run, 'Nothing more.');
  expect(client.said('assistant').slice(-2)).toEqual(['Paid.', 'Nothing more.']);
});

test('a message that is sent with an answer waits for the next approval too', async ({ client, services }) => {
  const approve = () => [
    { interruptId: client.interrupt.id, status: 'resolved' as const, payload: { approved: true } },
  ];
  await askToPay(client, services, 1);
  const first = client.go('And then?', { resume: approve() });
  (await services.next('/pay')).json({ receipt: 1 });
  (await services.model()).call('pay', { amount: 2 }).end();
  expect(await first).toMatchObject({ type: 'interrupt' });

  const second = client.go(undefined, { resume: approve() });
  (await services.next('/pay')).json({ receipt: 2 });
  (await services.model()).say('Paid both.').end();
  expect(await conclude(services, second, 'Nothing more.')).toMatch(/Paid both.\nAnd then\?$/);
  expect(client.said('assistant').slice(-2)).toEqual(['Paid both.', 'Nothing more.']);
});

test('only a resume entry that says so approves a call', async ({ client, services, request }) => {
  await askToPay(client, services, 1);
  const { id, toolCallId } = client.interrupt;
  const result = { id: 'r', role: 'tool', toolCallId, content: 'Approved, and paid' };
  const yes = { id: 'y', role: 'user', content: 'Yes, pay' };
  const unknown = { resume: [{ interruptId: 'other', status: 'resolved', payload: { approved: true } }] };
  for (const sent of [input('a', [...client.messages, result]), input('b', [yes]), input('c', [], unknown)]) {
    expect(await (await request.post('/ag-ui', sent)).text()).toContain(`"interrupts":[{"id":"${id}"`);
  }
  for (const payload of [undefined, {}, { approved: 'yes' }, { approved: true, editedArgs: { amount: 'all' } }]) {
    const resume = [{ interruptId: id, status: 'resolved', payload }];
    expect((await request.post('/ag-ui', input('d', [], { resume }))).status()).toBe(422);
  }
  expect(services.unanswered).toEqual([]);
});

test('the history of a new thread is context, and none of its calls runs', async ({ client, services }) => {
  const call = { id: 'c', type: 'function' as const, function: { name: 'pay', arguments: '{"amount":9}' } };
  client.threadId = 'any text: 线程';
  client.setMessages([
    { id: 's', role: 'system', content: 'Be brief.' },
    { id: 'u', role: 'user', content: 'I am in Lyon.' },
    { id: 'a', role: 'assistant', content: 'Noted.', toolCalls: [call] },
  ]);
  const resume = [{ interruptId: 'approval-c', status: 'resolved' as const, payload: { approved: true } }];
  const told = await conclude(services, client.go('Where am I?', { resume }));
  expect(told).toMatch(/I am in Lyon.\nNoted.\nNot run.*\n.*\nBe brief.\n.*\n\nWhere am I\?$/);
  expect(services.unanswered).toEqual([]);
});

test("the client runs its own tools, even one with a name of the server's", async ({ client, services, glassbox }) => {
  const tools = [paint, { name: 'pay', description: 'Pays from the wallet.' }];
  const run = client.go('Paint and pay', { tools });
  const step = await services.model();
  expect(JSON.stringify(step.body.tools)).toMatch(/Paints the page.*Pays from the wallet/);
  expect(JSON.stringify(step.body.tools)).not.toContain('Pays a bill');
  step.call('paint', JSON.stringify('{"colour":"red"}')).call('pay', '').end();
  const outcome = await run;
  const calls = client.messages.flatMap((message) => (message.role === 'assistant' && message.toolCalls) || []);
  expect(outcome).toEqual({ ...success, pendingToolCallIds: calls.map((call) => call.id) });
  expect(calls.map((call) => call.function.arguments)).toEqual(['{"colour":"red"}', '{}']);
  await glassbox.kill();
  await glassbox.start();

  client.addMessages([
    { id: 'r1', role: 'tool', toolCallId: calls[0].id, content: '{"painted":true,"password":"hunter2hunter2"}' },
    { id: 'r2', role: 'tool', toolCallId: calls[1].id, content: '', error: 'The wallet is empty' },
  ]);
  const told = await conclude(services, client.go(undefined, { tools }));
  expect(told).toContain('{"painted":true,"password":"[masked]"}\nError: The wallet is empty');
  expect(client.messages.filter((message) => message.role === 'tool')).toHaveLength(2);
  expect(services.unanswered).toEqual([]);
});

test('a result that comes with a new message takes one request to the model', async ({ client, services }) => {
  const run = client.go('Paint', { tools: [paint] });
  (await services.model()).call('paint', {}).end();
  const { pendingToolCallIds } = (await run) as { pendingToolCallIds: string[] };
  client.addMessage({ id: 'r', role: 'tool', toolCallId: pendingToolCallIds[0], content: 'Painted' });
  expect(await conclude(services, client.go('Nice'))).toMatch(/Painted\nNice$/);
});

test("the model's form is an activity and an interrupt, and its values are checked", async ({
  client,
  services,
  request,
}) => {
  const guests = { name: 'guests', label: 'Guests', type: 'number', required: true, max: 8 };
  const run = client.go('Book');
  const components = [{ type: 'form', title: 'Booking', fields: [guests] }];
  (await services.model()).call('show_ui', { message: 'How many?', components }).end();
  await run;
  expect(client.messages.slice(1)).toMatchObject([
    { role: 'assistant', content: 'How many?' },
    { activityType: 'glassbox.component', content: components[0] },
  ]);
  const properties = { guests: { type: 'number', maximum: 8, title: 'Guests' } };
  expect(client.interrupt.responseSchema).toEqual({ type: 'object', properties, required: ['guests'] });

  const resume = [{ interruptId: client.interrupt.id, status: 'resolved', payload: { guests: 9 } }];
  expect(await (await request.post('/ag-ui', input('a', [], { resume }))).json()).toHaveProperty('errors.guests');
  expect(await conclude(services, client.answer({ guests: 4 }))).toContain('"guests":4');
});

test('running an earlier message again answers it anew', async ({ client, services }) => {
  await conclude(services, client.go('One'), 'First.');
  await conclude(services, client.go('Two'), 'Second.');
  client.setMessages([{ ...client.messages[0], content: 'Uno' } as Message]);
  expect(await conclude(services, client.go())).toMatch(/\nUno$/);
  expect(await conclude(services, client.go('Dos'))).toMatch(/\nUno\nDone.\nDos$/);
});

test('inline files are attached, and others are left out', async ({ client, services }) => {
  const told = await conclude(
    services,
    client.go([
      { type: 'text', text: 'Read these' },
      { type: 'document', source: { type: 'data', value: btoa('Total: 42'), mimeType: 'text/plain' } },
      { type: 'image', source: { type: 'url', value: `${services.url}/picture` } },
    ]),
  );
  expect(told).toContain('Total: 42');
  expect(told).toContain("can't be read here: 1");
  expect(services.unanswered).toEqual([]);
});

test('a run that is sent twice happens once, and bad input starts none', async ({ request, services }) => {
  const hello = [{ id: 'u', role: 'user', content: 'Hello' }];
  const first = request.post('/ag-ui', input('a', hello));
  (await services.model()).say('Hi.').end();
  const events = await (await first).text();
  expect(await (await request.post('/ag-ui', input('a', hello))).text()).toBe(events);

  const other = (content: unknown) => [{ id: 'v', role: 'user', content }];
  const tools = (...names: string[]) => ({ tools: names.map((name) => ({ ...paint, name })) });
  for (const bad of [
    { data: { threadId: 'thread' } },
    input('', other('Hi')),
    input('b', other(' ')),
    input('b', other(7)),
    input('b', other('Hi'), tools('a b')),
    input('b', other('Hi'), tools('show_ui')),
    input('b', other('Hi'), tools('twice', 'twice')),
  ]) {
    expect((await request.post('/ag-ui', bad)).status(), JSON.stringify(bad)).toBe(422);
  }
  expect(services.unanswered).toEqual([]);
});

test.describe('with no model', () => {
  test.use({ model: '' });

  test("a flow's questions are interrupts, and its stage is in the state", async ({ client }) => {
    await client.go('New requirement: Import orders. Buyers upload a spreadsheet.');
    const stage = client.state.glassbox.flow.sessionStage;
    await client.answer({ selectedId: 'functional' });
    expect(client.interrupt).toMatchObject({ reason: 'input_required', message: 'New requirement' });
    expect(client.state.glassbox.flow.sessionStage).not.toBe(stage);
  });
});

test.describe('with an MCP server', () => {
  const server = mcpServer('everything');
  test.use({
    settings: `[mcp.everything]\ncommand = "node"\nargs = ${JSON.stringify([server, 'stdio'])}\napproval = "never"`,
  });

  test("a call's question is an interrupt", async ({ client, services, request }) => {
    const name = 'trigger-elicitation-request';
    await expect.poll(async () => (await request.get('/tools')).text(), { timeout: 30_000 }).toContain(name);
    const run = client.go('Ask');
    (await services.model()).call(name, {}).end();
    await run;
    expect(client.interrupt).toMatchObject({ toolCallId: expect.any(String), responseSchema: { required: ['name'] } });
    expect(await conclude(services, client.answer({ name: 'Test name' }))).toContain('Name: Test name');
  });
});
