// A model behind TLS, a proxy or a redirect.

import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { type Duplex, pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import type { Page } from '@playwright/test';
import { listen } from '../support/address';
import { test as base, expect, idle, open, send } from '../support/fixtures';
import { certify } from '../support/programs';
import { type Exchange, Services } from '../support/services';

interface Fixtures {
  /** The stand-ins behind TLS, and the path of their certificate. */
  secure: { url: string; cert: string };
  /** Starts the server again with these variables and a model at this origin, and sends a message. */
  ask: (origin: string, env?: NodeJS.ProcessEnv) => Promise<void>;
}

const test = base.extend<Fixtures>({
  secure: async ({ glassbox, services }, use) => {
    const { cert, key } = certify(glassbox.folder);
    const identity = { cert: readFileSync(cert), key: readFileSync(key) };
    const server = createTlsServer(identity, (socket) => forward(socket, services.url));
    await use({ url: `https://127.0.0.1:${await listen(server)}`, cert });
    server.close();
  },
  ask: ({ glassbox, page }, use) =>
    use(async (origin, env) => {
      await glassbox.kill('SIGTERM');
      glassbox.env = { NO_PROXY: '', MODEL_KEY: 'key', ...env };
      await glassbox.start(`[model]\nbase_url = "${origin}/v1"\nname = "scripted"\napi_key_env = "MODEL_KEY"`);
      await open(page, '/');
      await send(page, 'Hello');
    }),
});

function forward(socket: Duplex, url: string): void {
  pipeline(socket, connect(Number(new URL(url).port), '127.0.0.1'), socket, () => {});
}

/** Answers in two pieces, and sees the first on the page before it sends the second. */
async function streams(page: Page, request: Exchange): Promise<void> {
  expect([request.last, request.headers.authorization]).toEqual(['Hello', 'Bearer key']);
  request.say('One');
  await expect(page.locator('.gb-answer')).toHaveText('One');
  request.say(' two.').end();
  await expect(page.locator('.gb-answer')).toHaveText('One two.');
  await idle(page);
}

async function redirectAll(services: Services, location: string): Promise<never> {
  for (;;) (await services.model()).response.writeHead(307, { location }).end();
}

test('a model whose certificate is not trusted is sent nothing', async ({ page, glassbox, services, secure, ask }) => {
  await ask(secure.url, { SSL_CERT_FILE: certify(join(glassbox.folder, 'other'), 'other').cert });
  await expect(page.locator('.gb-note').first()).toContainText(`${secure.url}: invalid peer certificate`);
  await expect(page.locator('.gb-note').first()).toContainText('Check its certificate');
  expect(services.unanswered).toEqual([]);
});

test.describe('with a certificate in SSL_CERT_FILE', () => {
  test.skip(process.platform === 'darwin', 'macOS trusts only its keychain.');

  test('a model streams over TLS', async ({ page, services, secure, ask }) => {
    await ask(secure.url, { SSL_CERT_FILE: secure.cert });
    await streams(page, await services.model());
  });

  test('a model streams through a tunnel at HTTPS_PROXY', async ({ page, services, secure, ask }) => {
    const tunnels: string[] = [];
    const proxy = createServer().on('connect', (request, socket) => {
      tunnels.push(`https://${request.url}`);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      forward(socket, secure.url);
    });
    const env = { SSL_CERT_FILE: secure.cert, HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}` };
    await ask('https://model.test', env);
    await streams(page, await services.model());
    expect(tunnels).toEqual(['https://model.test:443']);
    proxy.close();
  });
});

test('HTTP_PROXY is asked, but never for a model on this computer', async ({ page, services, ask }) => {
  const proxy = await Services.start();
  await ask('http://model.test', { HTTP_PROXY: proxy.url });
  const proxied = await proxy.model();
  expect(proxied.url.origin).toBe('http://model.test');
  await streams(page, proxied);

  await ask(services.url, { HTTP_PROXY: proxy.url });
  await streams(page, await services.model());
  expect([...services.unanswered, ...proxy.unanswered]).toEqual([]);
  proxy.stop();
});

test('a 307 is followed with the key and the message', async ({ page, services, ask }) => {
  void redirectAll(services, '/moved');
  await ask(services.url);
  await streams(page, await services.next('/moved'));
});
