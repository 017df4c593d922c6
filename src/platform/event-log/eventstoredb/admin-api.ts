import { readFileSync } from 'node:fs';
import { Agent, request } from 'undici';
import { z } from 'zod';
import { messageOf } from '../../primitives/problems.js';

const DEFAULT_PORT = 2113;
const TIMEOUT_MS = 10_000;
/** The client does not export its parser. It has accepted the string by now. */
const CONNECTION_STRING = /^[^:]+:\/\/(?:(?<credentials>[^:]+:[^@]+)@)?(?<hosts>[^/?]+)\/?(?:\?(?<query>.*))?$/;

const gossip = z.object({ members: z.array(z.object({ httpEndPointIp: z.string(), httpEndPointPort: z.int() })) });
const started = z.object({ scavengeId: z.string() });
const lastScavenge = z.object({ scavengeId: z.string().nullish(), scavengeResult: z.string() });

/** The server's HTTP routes for operators, which the client lacks. A node is named `host:port`. */
export class AdminApi {
  private readonly seeds: string[];
  private readonly options = new Map<string, string>();
  private readonly credentials?: string;

  constructor(url: string) {
    const { credentials, hosts = '', query = '' } = CONNECTION_STRING.exec(url.trim())?.groups ?? {};
    this.credentials = credentials && decodeURIComponent(credentials);
    this.seeds = hosts.split(',').map((host) => (host.includes(':') ? host.trim() : `${host.trim()}:${DEFAULT_PORT}`));
    // To the client a `+` is no space, and a name's case, hyphens and underscores mean nothing.
    for (const [name, value] of new URLSearchParams(query.replaceAll('+', '%2B')))
      this.options.set(name.trim().toLowerCase().replace(/[_-]/g, ''), value.trim());
  }

  /** Every member of the cluster, including those that are down. */
  async nodes(signal: AbortSignal): Promise<string[]> {
    let failure: unknown;
    for (const seed of this.seeds) {
      try {
        const { members } = gossip.parse(await this.call(seed, 'GET', '/gossip', signal));
        // A lone server, such as one in a container, often does not know the address at which it is reached.
        if (members.length === 1) return [seed];
        return [...new Set(members.map((member) => `${member.httpEndPointIp}:${member.httpEndPointPort}`))].sort();
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  }

  /** Gives the scavenge's id. */
  async startScavenge(node: string, signal: AbortSignal): Promise<string> {
    return started.parse(await this.call(node, 'POST', '/admin/scavenge', signal)).scavengeId;
  }

  /** `InProgress`, `Success`, `Stopped` or `Errored`. `Unknown` once the node has restarted or begun another. */
  async resultOf(node: string, id: string, signal: AbortSignal): Promise<string> {
    const last = lastScavenge.parse(await this.call(node, 'GET', '/admin/scavenge/last', signal));
    return last.scavengeId === id ? last.scavengeResult : 'Unknown';
  }

  private async call(node: string, method: 'GET' | 'POST', path: string, signal: AbortSignal): Promise<unknown> {
    const tls = this.options.get('tls') !== 'false';
    const file = (option: string): Buffer | undefined => {
      const name = this.options.get(option);
      return tls && name ? readFileSync(name) : undefined;
    };
    const connect = { ca: file('tlscafile'), cert: file('usercertfile'), key: file('userkeyfile') };
    const dispatcher = new Agent({ connect, headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });
    // Like the client, this sends no password without TLS.
    const authorization =
      tls && this.credentials ? `Basic ${Buffer.from(this.credentials).toString('base64')}` : undefined;
    try {
      const headers = { accept: 'application/json', authorization };
      const { statusCode, body } = await request(`${tls ? 'https' : 'http'}://${node}${path}`, {
        method,
        headers,
        dispatcher,
        signal,
      });
      if (statusCode === 200) return await body.json();
      const reason = [401, 403].includes(statusCode)
        ? 'EVENTSTORE_URL needs the name and password of a user in $admins or $ops.'
        : (await body.text()).slice(0, 200);
      throw new Error(`It answered ${statusCode}. ${reason}`.trim());
    } catch (cause) {
      throw new Error(`${method} ${path} failed on the EventStoreDB node ${node}: ${messageOf(cause)}`);
    } finally {
      await dispatcher.destroy();
    }
  }
}
