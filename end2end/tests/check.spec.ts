// `glassbox check` and `glassbox backup`, beside a running server.

import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { command } from '../support/command';
import { expect, test } from '../support/fixtures';
import { Identity } from '../support/identity';
import { mcpServer } from '../support/programs';
import { Services } from '../support/services';

function settings(services: string, program: string): string {
  return `
    database = "sqlite://glassbox.db"
    retention_days = 30
    model = { base_url = "${services}/v1", name = "scripted" }
    weather = { geocoding_url = "${services}/geocode", forecast_url = "${services}/forecast" }
    knowledge = { folder = "notes" }
    mcp.everything = { command = ${JSON.stringify(program)}, args = [${JSON.stringify(mcpServer('everything'))}, "stdio"] }
    [[http_tools]]
    name = "launch"
    description = "Launches."
    method = "POST"
    url = "${services}/launch?key=hush"`;
}

test('check passes what works, and calls no tool', async ({ glassbox, services }) => {
  mkdirSync(join(glassbox.folder, 'notes'));
  writeFileSync(join(glassbox.folder, 'notes/a.md'), '# A');
  writeFileSync(join(glassbox.folder, 'glassbox.toml'), settings(services.url, process.execPath));
  const checking = command(glassbox, 'check');
  (await services.model()).call('get_time', { city: 'Paris' }).end();
  for (const _ of ['get_weather', 'launch']) (await services.next('/')).json({}, 404);

  const { status, out } = await checking;
  expect(out.match(/^\w+ +[^:]+/gm)?.sort(), out).toEqual(
    ['database', 'model scripted', 'settings', 'tool get_weather', 'tool launch']
      .concat('tools of Knowledge', 'tools of everything')
      .map((subject) => `ok    ${subject}`),
  );
  expect([status, services.unanswered]).toEqual([0, []]);
});

test('check starts no run at an AG-UI agent, and refuses one as the fallback', async ({ glassbox, services }) => {
  const agent = `{ provider = "ag-ui", base_url = "${services.url}/agent" }`;
  const file = join(glassbox.folder, 'glassbox.toml');
  const rest = `database = "sqlite://glassbox.db"\nweather = { geocoding_url = "${services.url}", forecast_url = "${services.url}" }`;
  writeFileSync(file, `model = ${agent}\n${rest}`);
  const checking = command(glassbox, 'check');
  for (const _ of ['Agent', 'get_weather']) (await services.next('/')).json({}, 404);
  expect(await checking).toMatchObject({ status: 0, out: expect.stringMatching(/^ok +model Agent: .* be reached/m) });
  expect(services.unanswered).toEqual([]);

  writeFileSync(file, `fallback_model = ${agent}\n${rest}`);
  expect(await command(glassbox, 'check')).toMatchObject({
    status: 1,
    out: expect.stringContaining('be the fallback'),
  });
});

test('check fails, with a mend for each fault', async ({ glassbox, services }) => {
  const file = join(glassbox.folder, 'glassbox.toml');
  writeFileSync(file, '\nretention_days = 0');
  const invalid = { status: 1, out: expect.stringMatching(/^FAIL +settings: glassbox.toml, line 2/) };
  expect(await command(glassbox, 'check')).toMatchObject(invalid);

  const broken = await Services.start();
  mkdirSync(join(glassbox.folder, 'notes'));
  writeFileSync(file, settings(broken.url, './absent').replace(`${broken.url}/v1`, `${services.url}/v1`));
  const checking = command(glassbox, 'check');
  (await services.model()).json({ error: { message: 'No \u001b[2J key' } }, 401);
  for (const _ of ['get_weather', 'launch']) (await broken.next('/')).drop();
  const { status, out, error } = await checking;
  broken.stop();
  expect(out).toMatch(/^FAIL +model scripted: .*`api_key_env`/m);
  expect(out).toMatch(/^FAIL +tool launch: .*Check its `url`/m);
  expect(out).toMatch(/^FAIL +tools of everything: .*Check that it is installed/m);
  for (const text of ['hush', '\u001b']) expect(out).not.toContain(text);
  expect([status, error]).toEqual([1, 'glassbox: 4 of the checks failed\n']);
});

test('check tries the OpenID provider', async ({ glassbox, services }) => {
  const identity = await Identity.start(`${glassbox.url}/sign-in/callback`, false);
  const check = async (issuer: string) => {
    const file = `public_url = "${glassbox.url}"
      weather = { geocoding_url = "${identity.issuer}", forecast_url = "${identity.issuer}" }
      sign_in.oidc = { issuer = "${issuer}", client_id = "glassbox", allow = ["@example.com"] }`;
    writeFileSync(join(glassbox.folder, 'glassbox.toml'), file);
    return command(glassbox, 'check');
  };
  expect(await check(identity.issuer)).toMatchObject({ status: 0, out: expect.stringMatching(/^ok +sign-in: /m) });
  const checking = check(services.url);
  (await services.next('/.well-known/openid-configuration')).json({}, 404);
  expect(await checking).toMatchObject({ status: 1, out: expect.stringMatching(/^FAIL +sign-in: .*404.*`issuer`/m) });
  identity.stop();
});

test('backup names the secret, never overwrites, and restores', async ({ glassbox, services, request }) => {
  const run = request.post('/chat/stream', { data: { sessionId: 'kept', message: 'Hello' } });
  (await services.model()).say('Worth keeping.').end();
  await run;
  const made = { status: 0, out: expect.stringContaining('GLASSBOX_SECRET or else glassbox.db.secret') };
  expect(await command(glassbox, 'backup', 'copy')).toMatchObject(made);
  const refused = { status: 1, error: expect.stringContaining('already there') };
  expect(await command(glassbox, 'backup', 'copy')).toMatchObject(refused);

  await glassbox.kill();
  for (const ending of ['', '-wal', '-shm']) rmSync(join(glassbox.folder, `glassbox.db${ending}`));
  renameSync(join(glassbox.folder, 'copy'), join(glassbox.folder, 'glassbox.db'));
  await glassbox.start();
  expect(await (await request.get('/c/kept')).text()).toContain('Worth keeping.');
});
