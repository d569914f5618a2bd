import { execFileSync } from 'node:child_process';
import type { Page } from '@playwright/test';
import { audit } from '../support/audit';
import { button, composer, expect, open, send, test } from '../support/fixtures';
import { binary, type Glassbox } from '../support/glassbox';
import { clientSecret, Identity } from '../support/identity';
import type { Services } from '../support/services';

const password = 'correct horse battery';

/** Starts the server again with sign-in, and gives the first administrator's link. */
async function turnOn(glassbox: Glassbox, services: Services, settings = ''): Promise<string> {
  await glassbox.kill('SIGTERM');
  const model = `[model]\nbase_url = "${services.url}/v1"\nname = "scripted"`;
  await glassbox.start(`public_url = "${glassbox.url}"\n${settings}\n${model}`);
  await expect.poll(() => glassbox.printed).toContain('code=');
  return /\S+code=\S+/.exec(glassbox.printed)?.[0] ?? '';
}

function user(glassbox: Glassbox, ...words: string[]): string {
  return execFileSync(binary, ['user', ...words], { cwd: glassbox.folder, encoding: 'utf8', stdio: 'pipe' }).trim();
}

async function enter(page: Page, name?: string, secret = password): Promise<void> {
  if (name) await page.getByLabel('Name or email address').fill(name);
  await page.getByLabel(/password/i).fill(secret);
  await page.getByRole('button', { name: /sign in$/i }).click();
}

test('the administrator takes over, and keeps a draft through an ended session', async ({
  page,
  glassbox,
  services,
}) => {
  await open(page, '/c/old');
  await send(page, 'From before');
  (await services.model()).say('Noted.').end();
  await expect(page.locator('.gb-answer')).toHaveText('Noted.');
  await page.goto('about:blank');

  await page.goto(await turnOn(glassbox, services));
  await audit(page, 'the link');
  await enter(page, 'ada');
  await expect(page.getByRole('link', { name: 'From before' })).toBeVisible();
  await open(page, '/c/old');
  await composer(page).fill('Half a thought');

  const other = await page.context().newPage();
  await open(other, '/');
  await other.getByRole('link', { name: 'Signed in as ada' }).click();
  await button(other, 'Sign out').click();
  await expect(page.getByText('You are not signed in.')).toBeVisible();
  await audit(page, 'an ended session');
  await page.getByRole('link', { name: 'Sign in', exact: true }).click();
  await enter(page, 'ada', 'not the password');
  await expect(page.getByRole('alert')).toHaveText('The name or the password is wrong.');
  await audit(page, 'the sign-in page');
  await enter(page);
  await expect(page.locator('.gb-answer')).toHaveText('Noted.');
  await expect(composer(page)).toHaveValue('Half a thought');

  await open(page, '/');
  await composer(page).fill('For ada alone');
  await page.goto(user(glassbox, 'add', 'bob'));
  await enter(page);
  await page.waitForSelector('html[data-hydrated]');
  await expect(composer(page)).toBeFocused();
  await expect(composer(page)).toHaveValue('');
  await expect(page.getByRole('link', { name: /From before|Models/ })).toHaveCount(0);
  await open(page, '/models');
  await expect(page.getByRole('heading', { name: /scripted/ })).toBeVisible();
  await expect(page.locator('main').getByRole('button', { name: /Add a model|Test/ })).toHaveCount(0);

  await open(page, '/');
  user(glassbox, 'disable', 'bob');
  await expect(page.getByText('You are not signed in.')).toBeVisible();
  expect(user(glassbox, 'list').split(/\s+/)).toEqual(['ada', 'administrator', 'active', 'bob', 'user', 'disabled']);
});

test.describe('without JavaScript', () => {
  test.use({ javaScriptEnabled: false });

  test('tokens are made and revoked, and guessing is stopped', async ({ page, request, glassbox, services }) => {
    await page.goto(await turnOn(glassbox, services, '[sign_in]\nattempts_per_minute = 1'));
    await enter(page);
    await page.getByRole('link', { name: 'Signed in as admin' }).click();
    await page.getByLabel('Name of a new token').fill('nightly');
    await button(page, 'Create').click();
    const tokens = [await page.locator('code').innerText(), user(glassbox, 'token', 'create', 'admin', 'weekly')];
    const tryToken = async (token: string) =>
      (await request.get('/metrics', { headers: { authorization: `Bearer ${token}` } })).status();
    expect(await Promise.all(tokens.map(tryToken))).toEqual([200, 200]);
    await button(page, 'Revoke “nightly”').click();
    await expect(page.getByRole('listitem')).toHaveText([/weekly/]);
    expect(user(glassbox, 'token', 'list', 'admin')).toMatch(/^\S+ {2}weekly$/);
    user(glassbox, 'token', 'revoke', 'admin', 'weekly');
    expect(await Promise.all(tokens.map(tryToken))).toEqual([401, 401]);
    expect(() => user(glassbox, 'invite', 'nobody')).toThrow(/There is no user nobody/);

    await button(page, 'Sign out').click();
    await enter(page, 'admin');
    await expect(page.getByRole('alert')).toContainText(/Try again in \d+ s/);
  });
});

for (const inToken of [false, true]) {
  test(`signs in through oidc-provider, by ${inToken ? 'the ID token' : 'UserInfo'}`, async ({
    page,
    glassbox,
    services,
  }) => {
    const identity = await Identity.start(`${glassbox.url}/sign-in/callback`, inToken);
    glassbox.env = { OIDC_SECRET: clientSecret };
    const client = `issuer = "${identity.issuer}"\nclient_id = "glassbox"\nclient_secret_env = "OIDC_SECRET"`;
    await turnOn(glassbox, services, `[sign_in.oidc]\n${client}\nallow = ["@example.com"]\ntitle = "Example ID"`);
    const leave = async () => {
      await page.context().clearCookies();
      await page.goto('/c/plans');
      await page.getByRole('link', { name: 'Continue with Example ID' }).click();
      await page.getByLabel('Account').waitFor();
    };
    const allow = async (account: string) => {
      await page.getByLabel('Account').fill(account);
      await button(page, 'Allow').click();
    };

    await leave();
    // The server that finishes the sign-in is not the one that began it.
    await glassbox.kill();
    await glassbox.start();
    await allow('Kim@example.com');
    await expect(page.getByRole('link', { name: 'Signed in as kim@example.com' })).toBeVisible();
    await expect(page).toHaveURL('/c/plans');

    for (const [account, refusal] of [
      ['jo@other.example', 'may not use this server'],
      ['jo@example.com unverified', 'has not verified'],
      ['kim@example.com the second', 'had this address before'],
      ['', 'access_denied'],
    ]) {
      await leave();
      await allow(account);
      await expect(page.getByRole('alert')).toContainText(refusal);
    }
    await leave();
    await page.context().clearCookies({ name: 'glassbox_attempt' });
    await allow('Kim@example.com');
    await expect(page.getByRole('alert')).toContainText('began in another browser');

    user(glassbox, 'disable', 'kim@example.com');
    await leave();
    await allow('Kim@example.com');
    await expect(page.getByRole('alert')).toContainText('disabled');
    expect(user(glassbox, 'list')).not.toContain('jo@');

    identity.stop();
    await page.getByRole('link', { name: 'Continue with Example ID' }).click();
    await expect(page.getByRole('alert')).toContainText('through the provider failed');
    await expect.poll(() => glassbox.log).toContain('OpenID provider failed');
  });
}
