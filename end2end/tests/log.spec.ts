// The server's log.

import { expect, test } from '../support/fixtures';

/** An MCP server that quotes a call in an error and on its standard error, and then dies. */
const GOSSIP = `
  require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'gossip', version: '1' } },
      'tools/list': { tools: [{ name: 'tell', inputSchema: { type: 'object' } }] },
    }[method];
    const reply = result ? { result } : { error: { code: -32601, message: line } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
    if (method === 'tools/call') process.stderr.write(line + '\\nnot JSON-RPC', () => process.exit(1));
  });`;

test('has the ids of each run and call, and nothing that was said or is secret', async ({
  glassbox,
  services,
  request,
}) => {
  await glassbox.kill();
  glassbox.flags = ['--log-json'];
  glassbox.env = { MODEL_KEY: 'hush-model-key', TOOL_KEY: 'hush-tool-key' };
  await glassbox.start(`
    system_prompt = "hush-prompt"
    [model]
    base_url = "${services.url}/v1?token=hush-query"
    name = "scripted"
    api_key_env = "MODEL_KEY"
    [mcp.gossip]
    command = ${JSON.stringify(process.execPath)}
    args = ["-e", ${JSON.stringify(GOSSIP)}]
    approval = "never"
    [[http_tools]]
    name = "lookup"
    description = "Looks up a word."
    url = "${services.url}/lookup?key=\${TOOL_KEY}"
    parameters = { type = "object", properties = { word = { type = "string" } } }`);
  await expect.poll(async () => (await request.get('/tools')).text()).toContain('gossip 1');

  const run = request.post('/chat/stream', { data: { sessionId: 'talk', message: 'hush-message' } });
  const step = (await services.model()).think('hush-thought').say('hush-answer');
  step.call('lookup', { word: 'hush-argument' }).call('tell', { word: 'hush-gossip' }).call('hush_name', {}).end();
  const lookup = await services.next('/lookup');
  lookup.json({ error: `No ${lookup.url}` }, 400);
  (await services.model()).json({ error: { message: 'Overloaded by hush-message' } }, 503);
  const last = await services.model();
  last.json({ error: { message: `${last.headers.authorization} may not say hush-message` } }, 401);
  const frames = (await (await run).text()).matchAll(/^data: (\{.*)$/gm);
  const events = [...frames].map((frame) => JSON.parse(frame[1]));
  expect(events.at(-2).message).toContain('hush-message');

  await expect.poll(() => glassbox.log).toMatch(/MCP server is down.*run ended|run ended.*MCP server is down/s);
  await glassbox.kill('SIGTERM');
  expect(glassbox.log).not.toContain('hush');
  const lines = glassbox.log.match(/.+/g)?.map((line) => JSON.parse(line));
  const ids = { conversation: 'talk', run: events[0].run_id };
  const call = events.find((event) => event.name === 'lookup').call_id;
  for (const line of [
    { level: 'INFO', message: 'run started', ...ids },
    { level: 'WARN', message: 'call ended', ...ids, call, tool: 'lookup', status: 'error' },
    { level: 'WARN', message: 'call ended', ...ids, tool: 'gossip/tell' },
    { level: 'WARN', message: 'model request failed', ...ids, model: 'scripted', kind: 'passing' },
    { level: 'WARN', model: 'scripted', status: 401, cause: 'Key' },
    { level: 'WARN', message: 'run ended', ...ids, status: 'failed' },
  ]) {
    expect(lines).toContainEqual(expect.objectContaining(line));
  }
});
