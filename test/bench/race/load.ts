// A closed loop on raw keep-alive sockets, so that the client takes little of the CPU.
import { connect } from 'node:net';
import { percentiles, round } from './figures.js';

export interface LoadLimits {
  count?: number;
  seconds?: number;
  connections?: number;
}

/** Finds where one HTTP answer ends, skipping over its body. */
class Answer {
  private state: 'status' | 'headers' | 'chunks' | 'end' = 'status';
  private line = '';
  private skip = 0;
  private length = 0;
  private chunked = false;
  /** The status line, unless it was 2xx. */
  refusal?: string;

  /** Gives whether the answer is complete. */
  take(data: Buffer) {
    for (let at = 0; at < data.length;) {
      if (this.skip) {
        const step = Math.min(this.skip, data.length - at);
        this.skip -= step;
        at += step;
        continue;
      }
      const end = data.indexOf(10, at);
      this.line += data.toString('latin1', at, end < 0 ? data.length : end);
      if (end < 0) break;
      at = end + 1;
      this.takeLine(this.line.trimEnd().toLowerCase());
      this.line = '';
    }
    return this.state === 'end' && !this.skip;
  }

  private takeLine(text: string) {
    if (this.state === 'status') {
      if (text[9] !== '2') this.refusal = text;
      this.state = 'headers';
    } else if (this.state === 'chunks') {
      const size = parseInt(text, 16);
      this.skip = size + 2;
      if (!size) this.state = 'end';
    } else if (text.startsWith('content-length:')) this.length = Number(text.slice(15));
    else if (text.startsWith('transfer-encoding:')) this.chunked = true;
    else if (!text) [this.state, this.skip] = this.chunked ? ['chunks', 0] : ['end', this.length];
  }
}

/**
 * Cycles through `requests` until `count` are sent or `seconds` pass, then waits for those in flight.
 * Any answer but 2xx fails the row.
 */
export async function load(port: number, patienceMs: number, requests: Buffer[], limits: LoadLimits) {
  const { count = 5e6, seconds = patienceMs / 1e3, connections = 16 } = limits;
  const latencies: number[] = [];
  const start = performance.now();
  let [sent, bytes] = [0, 0];

  function converse(resolve: (value?: unknown) => void, reject: (error: Error) => void) {
    let answer: Answer, began: number;
    const buffer = Buffer.allocUnsafe(1 << 18);
    const socket = connect({ host: '127.0.0.1', port, noDelay: true, onread: { buffer, callback: read } });
    socket.setTimeout(patienceMs, () => socket.destroy(new Error('No answer.')));
    socket.on('connect', send).on('error', reject);
    socket.on('close', () => reject(new Error('The server closed a keep-alive connection.')));

    function send() {
      began = performance.now();
      answer = new Answer();
      if (sent < count && (!sent || began - start < seconds * 1e3)) socket.write(requests[sent++ % requests.length]!);
      else resolve(socket.destroy());
    }

    function read(length: number) {
      bytes += length;
      const complete = answer.take(buffer.subarray(0, length));
      if (answer.refusal) {
        sent = count; // Stops the other connections too.
        socket.destroy(new Error(`Answered ${buffer.toString('utf8', 0, Math.min(length, 2000))}`));
      } else if (complete) {
        latencies.push(performance.now() - began);
        send();
      }
      return true;
    }
  }

  await Promise.all(Array.from({ length: connections }, () => new Promise(converse)));
  const perSecond = round(sent / ((performance.now() - start) / 1e3), 1);
  return { requests: sent, perSecond, ...percentiles(latencies), responseKB: round(bytes / sent / 1e3, 1) };
}
