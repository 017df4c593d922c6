// A thousand pages a second in new buffers make V8 collect its whole heap several times a second, so they are reused.
import type { FastifyInstance } from 'fastify';

const BUFFER_BYTES = 256 * 1024;
const MOST_SPARE = 32;

const spare: Buffer[] = [];
const lent = new WeakMap<object, Buffer>();

/** A buffer to fill completely and to send as one answer. It is not to be kept: once sent, it serves another. */
export function answerBuffer(bytes: number): Buffer {
  if (bytes > BUFFER_BYTES || bytes < BUFFER_BYTES / 8) return Buffer.allocUnsafe(bytes);
  const whole = spare.pop() ?? Buffer.allocUnsafe(BUFFER_BYTES);
  const answer = whole.subarray(0, bytes);
  lent.set(answer, whole);
  return answer;
}

export function reuseAnswerBuffers(fastify: FastifyInstance): void {
  fastify.addHook('onSend', (_request, { raw }, payload, done) => {
    const whole = Buffer.isBuffer(payload) && lent.get(payload);
    // By `finish` the system has copied every byte. The buffer of an answer that never finishes is left to the collector.
    if (whole && lent.delete(payload)) raw.once('finish', () => spare.length < MOST_SPARE && spare.push(whole));
    done();
  });
}
