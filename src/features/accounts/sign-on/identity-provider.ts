import { Injectable } from '@nestjs/common';
import type * as OpenId from 'openid-client';
import type { Strategy as OpenIdStrategy } from 'openid-client/passport';
import passport from 'passport';
import { Settings } from '../../../platform/config/settings.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { messageOf, NotFound, Unauthorised, Unavailable } from '../../../platform/primitives/problems.js';

const TIMEOUT_SECONDS = 10;

/** What the passport strategy must remember between its two steps, such as the PKCE verifier. */
export type Handshake = Record<string, unknown>;

export interface Identity {
  /** The hash of the issuer and its `sub` claim. Only this pair identifies a person: names and emails can be chosen or reused. */
  subject: string;
  /** A name to suggest for a new account. */
  name: string | undefined;
}

type Step = { redirect: string } | { identity: Identity };

/** The OpenID Connect provider at `OIDC_ISSUER`, reached through passport with the authorisation code flow. */
@Injectable()
export class IdentityProvider {
  private strategy?: passport.Strategy;

  constructor(private readonly settings: Settings) {}

  /** Gives the provider's address that the browser must go to. */
  async begin(callback: string): Promise<{ url: string; handshake: Handshake }> {
    const handshake = {};
    const step = await this.authenticate(callback, '', handshake);
    if ('identity' in step) throw new Error('The strategy gave an identity before the provider was asked.');
    return { url: step.redirect, handshake };
  }

  /** `search` is the query string with which the provider sent the browser back. */
  async finish(callback: string, search: string, handshake: Handshake): Promise<Identity> {
    const step = await this.authenticate(callback, search, handshake);
    if ('redirect' in step) throw new Unauthorised('The provider sent no code.');
    return step.identity;
  }

  /** Passport expects an Express request with a session, so it is shown one that has just what the strategy reads. */
  private async authenticate(callback: string, search: string, session: Handshake): Promise<Step> {
    this.strategy ??= await this.discover();
    const { strategy } = this;
    const { protocol, host, pathname } = new URL(callback);
    const request = { method: 'GET', protocol: protocol.slice(0, -1), host, url: pathname + search, session };
    return new Promise((resolve, reject) => {
      const response = {
        setHeader: (name: string, value: string) => name === 'Location' && resolve({ redirect: value }),
        end: () => undefined,
      };
      const done = (error: unknown, identity?: Identity | false, info?: { message?: string }): void => {
        if (identity) resolve({ identity });
        else reject(new Unauthorised(`Single sign-on failed: ${error ? causeOfRefusal(error) : info?.message}`));
      };
      const options = { callbackURL: callback, scope: 'openid profile email' };
      const run = passport.authenticate(strategy, options, done) as (...middleware: unknown[]) => void;
      run(request, response, done);
    });
  }

  private async discover(): Promise<passport.Strategy> {
    const { OIDC_ISSUER: issuer, OIDC_CLIENT_ID: id, OIDC_CLIENT_SECRET: secret } = this.settings;
    if (!issuer || !id) throw new NotFound('This server has no single sign-on. The operator can set OIDC_ISSUER.');
    const [client, { Strategy }] = await Promise.all([import('openid-client'), import('openid-client/passport')]);
    // The settings allow plain HTTP only on loopback.
    const execute = issuer.protocol === 'http:' ? [client.allowInsecureRequests] : [];
    const config = await client
      .discovery(issuer, id, secret, undefined, { execute, timeout: TIMEOUT_SECONDS })
      .catch((error: unknown) => {
        throw new Unavailable(`The single sign-on provider could not be reached: ${messageOf(error)}`);
      });
    /** The library sends no `state` to a provider that has PKCE, but Authelia and Okta refuse a request without one. */
    class StrategyWithState extends Strategy {
      override authorizationRequestParams(
        ...given: Parameters<OpenIdStrategy['authorizationRequestParams']>
      ): URLSearchParams {
        const params = new URLSearchParams(super.authorizationRequestParams(...given));
        params.set('state', client.randomState());
        return params;
      }
    }
    return new StrategyWithState({ config }, (tokens, done) => {
      identityIn(client, config, tokens).then((identity) => void done(null, identity), done);
    });
  }
}

async function identityIn(
  client: typeof OpenId,
  config: OpenId.Configuration,
  tokens: OpenId.TokenEndpointResponse & OpenId.TokenEndpointResponseHelpers,
): Promise<Identity> {
  const claims = tokens.claims();
  if (!claims) throw new Error('the provider sent no ID token');
  const hasProfile = claims.preferred_username !== undefined || !config.serverMetadata().userinfo_endpoint;
  const profile = hasProfile ? claims : await client.fetchUserInfo(config, tokens.access_token, claims.sub);
  // Other users see a username beside its comments, so it is never a whole email address.
  const names = [profile.preferred_username, profile.email, profile.name];
  const name = names.find((each) => typeof each === 'string')?.split('@')[0];
  return { subject: sha256(JSON.stringify([claims.iss, claims.sub])), name };
}

/** An OAuth error's message is general, and its `error` field has the provider's reason, such as `invalid_client`. */
function causeOfRefusal(error: unknown): string {
  const { error: code } = error as { error?: unknown };
  return typeof code === 'string' ? `the provider answered ${code}` : messageOf(error);
}
