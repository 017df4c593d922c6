import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** Relays TCP to a test's database, and fails in the ways that a network or a server does. */
export class FaultProxy {
  /** `shut` drops every connection, and `frozen` keeps them and passes nothing. */
  private state: 'open' | 'shut' | 'frozen' = 'open';
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((client) => this.relay(client));
  private trap?: { text: string; sprung: () => void };
  private target!: URL;

  /** Gives a connection string for one host that leads through the proxy. */
  async before(url: string) {
    this.target = new URL(url);
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return url.replace(this.target.host, `127.0.0.1:${(this.server.address() as AddressInfo).port}`);
  }

  set(state: FaultProxy['state']) {
    this.state = state;
    for (const socket of this.sockets) {
      if (state === 'shut') socket.destroy();
      else if (state === 'frozen') socket.pause();
      else socket.resume();
    }
  }

  /** Resolves when a request that holds `text` has gone through. Its connection passes no answer from then on. */
  loseAnswerTo(text: string) {
    return new Promise<void>((sprung) => (this.trap = { text, sprung }));
  }

  close() {
    this.set('shut');
    this.server.close();
  }

  private relay(client: Socket) {
    if (this.state === 'shut') return void client.destroy();
    const server = connect(Number(this.target.port), this.target.hostname);
    let deaf = false;
    client.on('data', (bytes) => {
      server.write(bytes);
      if (!this.trap || !bytes.includes(this.trap.text)) return;
      deaf = true;
      this.trap.sprung();
      this.trap = undefined;
    });
    server.on('data', (bytes) => deaf || client.write(bytes));
    for (const socket of [client, server]) {
      this.sockets.add(socket.setNoDelay());
      if (this.state === 'frozen') socket.pause();
      socket.on('error', () => undefined);
      socket.on('close', () => {
        this.sockets.delete(socket);
        for (const each of [client, server]) each.destroy();
      });
    }
  }
}
