import { PassThrough, type Writable } from 'node:stream';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { CapacityLimiter } from '../../../platform/concurrency/capacity-limiter.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import type { Principal } from '../../../platform/http/access.js';
import { DAY_MS } from '../../../platform/primitives/durations.js';
import { Unavailable } from '../../../platform/primitives/problems.js';
import { type AccountClosed, accountStream } from '../../accounts/account/account.events.js';
import { GetPrincipal } from '../../accounts/authentication/authentication.queries.js';
import { ChangeNotices } from './change-notices.js';

/** Proxies commonly close a connection that has been silent for 30 or 60 seconds. */
const HEARTBEAT_MS = 20_000;
/** The id makes an `EventSource` send `Last-Event-ID` when it reconnects. */
const OPENING = 'retry: 3000\nid: 1\n\n';
const CHANGED = 'event: changed\ndata: {}\n\n';
const HEARTBEAT = ':\n\n';

/** The open streams of server-sent events on this node. Each lasts only as long as the token that opened it. */
@Injectable()
export class ChangeStreams implements BeforeApplicationShutdown {
  /** Half of the connections that a node accepts stay free for other requests. */
  private readonly capacity = new CapacityLimiter({ what: 'streams of changes', total: 5000, each: 100 });
  /** Each stream with its token, by the stream of its user's account. */
  private readonly byAccount = new Map<string, Map<Writable, string>>();
  private isStopping = false;

  constructor(
    private readonly notices: ChangeNotices,
    private readonly queries: QueryBus,
    tail: LogTail,
  ) {
    tail.listen((event) => {
      if (this.byAccount.size === 0) return;
      const account =
        event.type === 'AccountClosed' ? accountStream((event as Recorded<AccountClosed>).data.user) : event.stream;
      // The accounts' cache may not have had this event yet.
      for (const [stream, token] of this.byAccount.get(account) ?? [])
        setImmediate(() => void this.endUnlessValid(stream, token));
    });
  }

  /** The caller destroys the stream when its connection closes. A client that `isReconnecting` may have missed a notice. */
  async open({ id: user, token, expiresAt }: Principal, isReconnecting: boolean): Promise<PassThrough> {
    const stream = new PassThrough().once('close', this.capacity.take(user));
    send(stream, isReconnecting ? OPENING + CHANGED : OPENING);
    try {
      stream.once('close', await this.notices.listen(user, () => send(stream, CHANGED)));
      if (this.isStopping) throw new Unavailable('This Feedlog process is stopping.');
    } catch (error) {
      stream.destroy();
      throw error;
    }

    const account = accountStream(user);
    const ofAccount = (this.byAccount.get(account) ?? new Map<Writable, string>()).set(stream, token);
    this.byAccount.set(account, ofAccount);
    const heartbeat = setInterval(() => send(stream, HEARTBEAT), HEARTBEAT_MS);
    const expiry = setTimeout(() => stream.end(), Math.min((expiresAt ?? Infinity) - Date.now(), DAY_MS));
    stream.once('close', () => {
      clearInterval(heartbeat);
      clearTimeout(expiry);
      if (ofAccount.delete(stream) && ofAccount.size === 0) this.byAccount.delete(account);
    });
    // The token may have been revoked since the guard checked it.
    await this.endUnlessValid(stream, token);
    return stream;
  }

  /** The HTTP server stops only when every answer has ended. */
  beforeApplicationShutdown(): void {
    this.isStopping = true;
    for (const streams of this.byAccount.values()) for (const stream of streams.keys()) stream.end();
  }

  /** A token that cannot be checked ends its stream too, and is checked when the client reconnects. */
  private async endUnlessValid(stream: Writable, token: string): Promise<void> {
    if (!(await this.queries.execute(new GetPrincipal(token)).catch(() => undefined))) stream.end();
  }
}

/** A client that has stopped reading is disconnected once the buffers are full. */
function send(stream: Writable, text: string): void {
  if (stream.writable && !stream.write(text)) stream.destroy();
}
