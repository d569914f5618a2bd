// A real OpenID provider on loopback. Its sign-in page takes any address, and believes it unless it says "unverified".

import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { listen } from './address';

export const clientSecret = 'a secret for tests';

const page = '<form method="post"><input name="account" aria-label="Account"><button>Allow</button></form>';

export class Identity {
  private readonly server: Server = createServer();

  /** With `inToken`, the address is in the ID token. Otherwise only UserInfo has it, as the standard says. */
  static async start(callback: string, inToken: boolean): Promise<Identity> {
    const identity = new Identity();
    await listen(identity.server);
    const provider = new Provider(identity.issuer, {
      clients: [{ client_id: 'glassbox', client_secret: clientSecret, redirect_uris: [callback] }],
      claims: { email: ['email', 'email_verified'] },
      conformIdTokenClaims: !inToken,
      features: { devInteractions: { enabled: false }, userinfo: { enabled: !inToken } },
      pkce: { required: () => true },
      // Accounts that differ after a space are different people with one address.
      findAccount: (_, accountId) => ({
        accountId,
        claims: () => ({
          sub: accountId,
          email: accountId.split(' ')[0],
          email_verified: !/unverified/.test(accountId),
        }),
      }),
    });
    const protocol = provider.callback();
    identity.server.on('request', (request, response) =>
      request.url?.startsWith('/interaction/') ? interact(provider, request, response) : protocol(request, response),
    );
    return identity;
  }

  /** To a browser, `localhost` is another site than the `127.0.0.1` that Glassbox is at. */
  get issuer(): string {
    return `http://localhost:${(this.server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}

async function interact(provider: Provider, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method === 'GET') {
    response.writeHead(200, { 'content-type': 'text/html' }).end(page);
    return;
  }
  const accountId = new URLSearchParams(await text(request)).get('account');
  if (!accountId) return provider.interactionFinished(request, response, { error: 'access_denied' });
  const grant = new provider.Grant({ accountId, clientId: 'glassbox' });
  grant.addOIDCScope('openid email');
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}
