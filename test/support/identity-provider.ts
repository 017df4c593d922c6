import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider, { errors } from 'oidc-provider';
import { freePort } from './databases/mongod.js';

/** A real OpenID Connect provider on loopback, which signs in `person` without a form. Null stands for one who declines. */
export class IdentityProvider {
  person: { sub: string; preferred_username: string } | null = null;
  private readonly server = createServer();

  private constructor(private readonly port: number) {}

  static async create() {
    return new IdentityProvider(await freePort());
  }

  /** Its host differs from Feedlog's, so a browser treats it as another site. */
  get settings() {
    return { OIDC_ISSUER: `http://127.0.0.2:${this.port}`, OIDC_CLIENT_ID: 'feedlog', OIDC_CLIENT_SECRET: 'a secret' };
  }

  async start(feedlogUrl: string) {
    const { OIDC_ISSUER, OIDC_CLIENT_ID: client_id, OIDC_CLIENT_SECRET: client_secret } = this.settings;
    const provider = new Provider(OIDC_ISSUER, {
      clients: [{ client_id, client_secret, redirect_uris: [`${feedlogUrl}/session/sign-on/callback`] }],
      jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
      claims: { profile: ['preferred_username'] },
      // As Authelia and Okta do, even with PKCE.
      extraParams: {
        state: (_, state) => {
          if (!state) throw new errors.InvalidRequest('state is missing');
        },
      },
      features: { devInteractions: { enabled: false } },
      ttl: { Interaction: 60, Session: 60, Grant: 60, AccessToken: 60, IdToken: 60 },
      findAccount: (_, accountId) => ({ accountId, claims: () => this.person! }),
    });
    const serve = provider.callback();
    this.server.on('request', async (request, response) => {
      if (!request.url!.startsWith('/interaction/')) return serve(request, response);
      if (!this.person) return provider.interactionFinished(request, response, { error: 'access_denied' });
      const accountId = this.person.sub;
      const grant = new provider.Grant({ accountId, clientId: client_id });
      grant.addOIDCScope('openid profile email');
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      return provider.interactionFinished(request, response, result);
    });
    await once(this.server.listen(this.port, '127.0.0.2'), 'listening');
  }

  stop() {
    this.server.close().closeAllConnections();
  }
}
