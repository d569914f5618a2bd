import { test as base, expect, type Page } from '@playwright/test';
import { Cluster } from '../support/cluster';
import { command } from '../support/command';
import { button, idle, open, send } from '../support/fixtures';
import { Services } from '../support/services';

const test = base.extend<{ services: Services; cluster: Cluster }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  services: ({}, use) => Services.during(use),
  cluster: async ({ services, page }, use) => {
    const cluster = new Cluster();
    try {
      await cluster.start(`[sign_in]\ntrusted_proxies = ["127.0.0.1"]
        [model]\nbase_url = "${services.url}/v1"\nname = "scripted"
        [[http_tools]]\nname = "pay"\ndescription = "Pays."\nmethod = "POST"\nurl = "${services.url}/pay"
        parameters = { type = "object", properties = {} }
        [weather]\ngeocoding_url = "${services.url}/geocode"\nforecast_url = "${services.url}/forecast"`);
      const link = (await command(cluster.nodes[0], 'user', 'add', 'tester')).out.trim();
      await expect(() => page.goto(link)).toPass();
      await page.getByLabel(/password/i).fill('correct horse battery');
      await page.getByRole('button', { name: /sign in$/i }).click();
      await page.waitForSelector('html[data-hydrated]');
      await use(cluster);
    } finally {
      await cluster.remove();
    }
  },
});
test.use({ ignoreHTTPSErrors: true });
test.describe.configure({ timeout: 120_000 });

/** Has the model call `pay`, approves that, and gives the tool's request. */
async function pay(page: Page, services: Services) {
  await send(page, 'Pay the bill');
  (await services.model()).call('pay', {}).end();
  await button(page, 'Approve').click();
  return services.next('/pay');
}

test('an answer completes when its node is killed, with nothing lost or run twice', async ({
  page,
  cluster,
  services,
}) => {
  (await pay(page, services)).json({ receipt: 'R-17' });
  (await services.model()).say('The bill is pa');
  await expect(page.getByText('The bill is pa')).toBeVisible();
  await cluster.runner()[0].kill();

  const again = await services.model();
  expect(again.last).toContain('R-17');
  again.say('Paid, with receipt R-17.').end();
  for (const reloads of [false, true]) {
    if (reloads) await open(page);
    await expect(page.getByText('Paid, with receipt R-17.').first()).toBeVisible({ timeout: 20_000 });
    await expect(page.getByText('The bill is pa')).toBeVisible();
    await expect(page.locator('.gb-call')).toHaveCount(1);
    await idle(page);
  }
  expect(services.unanswered).toEqual([]);
});

test('a paused node that wakes neither writes nor starts a tool', async ({ page, cluster, services }) => {
  (await pay(page, services)).json({ receipt: 'R-17' });
  const stale = (await services.model()).say('Paid once.');
  await expect(page.getByText('Paid once.')).toBeVisible();
  const [paused] = cluster.runner();
  paused.signal('SIGSTOP');
  stale.say(' Never shown.').call('get_weather', { city: 'Paris' }).end();

  (await services.model()).say('All done.').end();
  paused.signal('SIGCONT');
  await expect.poll(() => paused.log).toContain('another has taken over');
  await expect(page.getByText('All done.').first()).toBeVisible();
  await expect.poll(async () => (await fetch(`${paused.url}/healthz`)).status).toBe(200);
  await open(page);
  await expect(page.locator('.gb-call')).toHaveCount(1);
  await expect(page.getByText('Never shown.')).toHaveCount(0);
  expect(services.unanswered).toEqual([]);
});

test('an answer goes on through a restart of the database', async ({ page, cluster, services }) => {
  await send(page, 'Hello');
  const reply = (await services.model()).say('Before,');
  await expect(page.locator('.gb-answer')).toHaveText('Before,');
  cluster.database('stop');
  reply.say(' during,');
  for (const node of cluster.nodes) {
    await expect.poll(async () => (await fetch(`${node.url}/healthz`)).status).toBe(503);
  }
  await expect(page.locator('.gb-answer')).toHaveText('Before,');

  cluster.database('start');
  reply.say(' and after.').end();
  await expect(page.locator('.gb-answer')).toHaveText('Before, during, and after.', { timeout: 30_000 });
  await idle(page);
  expect(services.unanswered).toEqual([]);
});
