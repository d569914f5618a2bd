// Sends generated requests to every operation of /openapi.json.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { Glassbox } from '../support/glassbox';
import { type Exchange, Services } from '../support/services';

const checks: string[] = [
  'not_a_server_error',
  'status_code_conformance',
  'content_type_conformance',
  'response_headers_conformance',
  'response_schema_conformance',
  'unsupported_method',
];

/** Answers "Begin" with a call and then a component, and anything else with text. */
function reply(request: Exchange): void {
  const begun = request.body.messages.findLastIndex((message) => message.content === 'Begin');
  const steps = begun < 0 ? -1 : request.body.messages.length - 1 - begun;
  const components = [{ type: 'selection', title: 'Size', options: ['Small', 'Large'] }];
  if (steps === 0) request.think('First the weather.').call('get_weather', { city: 'Paris' }).end();
  else if (steps === 2) request.call('show_ui', { message: 'Choose.', components }).end();
  else request.say('Noted.').end();
}

async function forever(answer: () => Promise<void>): Promise<never> {
  for (;;) await answer();
}

test('no generated request gets a 5xx, or a reply off its schema', async ({ request }) => {
  test.setTimeout(900_000);
  const [services, proxy, glassbox] = [await Services.start(), await Services.start(), new Glassbox()];
  void forever(async () => reply(await services.model()));
  void forever(async () => (await services.next('/v1/models')).json({ data: [{ id: 'scripted' }] }));
  void forever(() => services.locate());
  void forever(() => services.forecast());
  // The hooks pin every address. Should they miss one, it ends at this proxy, and no program can be found.
  const proxies = { HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url, ALL_PROXY: proxy.url, NO_PROXY: '127.0.0.1' };
  glassbox.env = { ...proxies, PATH: '', GLASSBOX_SECRET: 'a secret for this test and no other' };
  const { GLASSBOX_TEST_ON, GLASSBOX_TEST_POSTGRES } = process.env;
  const config = `
    database = "${GLASSBOX_TEST_ON === 'postgres' ? GLASSBOX_TEST_POSTGRES : 'sqlite://glassbox.db'}"
    limits = { runs_per_minute = 1000000, live_runs = 1000 }
    model = { provider = "openai-compatible", base_url = "${services.url}/v1", name = "scripted" }
    weather = { geocoding_url = "${services.url}/geocode", forecast_url = "${services.url}/forecast" }`;
  writeFileSync(join(glassbox.folder, 'glassbox.toml'), config);
  await glassbox.start();
  try {
    const post = async (path: string, data: object | string) =>
      (await request.post(glassbox.url + path, { data, failOnStatusCode: true })).json();
    // What is read is kept apart from what is changed, so that it is still there to be read.
    const changed = ['one', 'two', 'three'];
    const callId: string[] = [];
    for (const sessionId of ['kept', ...changed]) {
      const outcome = await post('/api/ui-chat/chat', { sessionId, input: 'Begin' });
      expect(outcome).toMatchObject({ calls: [{ status: 'success' }], components: [{ type: 'selection' }] });
      if (sessionId !== 'kept') callId.push(outcome.calls[0].callId);
    }
    const file = await post('/api/conversations/kept/files?name=a.txt', 'Some text');
    const settings = { provider: 'openai-compatible', base_url: `${services.url}/v1`, name: 'added' };
    const model = await post('/api/models', { settings, key: 'remove' });
    const existing = {
      'GET /api/conversations': { id: ['kept', ...changed], turn: ['2'], row: ['0', '1', '2'] },
      'POST /api/conversations': { id: changed, turn: [2], callId, model: ['default'] },
      'POST /api/ui-chat': { sessionId: changed },
      'POST /ag-ui': { threadId: changed },
      'PUT /api/model-roles': { model: [model.id] },
      'GET /api/files': { hash: [file.url.split('/').at(-2)], name: ['a.txt'] },
      'POST /api/models/': { id: ['default'] },
      'DELETE /api/models': { id: [model.id] },
    };

    const flags = [`--url=${glassbox.url}`, `--checks=${checks}`, '--generation-database=none', '--max-examples=100'];
    const seed = `--seed=${process.env.SCHEMATHESIS_SEED ?? 1}`;
    const script = join(import.meta.dirname, '../../scripts/schemathesis');
    const hooks = { MOCK_MODEL: settings.base_url, EXISTING: JSON.stringify(existing) };
    const run = spawn(script, ['run', `${glassbox.url}/openapi.json`, seed, ...flags], {
      cwd: glassbox.folder,
      env: { ...process.env, ...hooks, FORCE_COLOR: undefined },
      stdio: 'inherit',
    });
    expect((await once(run, 'exit'))[0]).toBe(0);
    expect([...services.unanswered, ...proxy.unanswered]).toEqual([]);
  } finally {
    await glassbox.remove();
    services.stop();
    proxy.stop();
  }
});
