import { isOutage } from './mongo.js';

const failedWrite = (code: string) => Object.assign(new Error(`write ${code}`), { syscall: 'write', code });

it("takes the bare error of a write to a dead server's socket for an outage, and no other", () => {
  const errors = [failedWrite('EPIPE'), failedWrite('ECONNRESET'), failedWrite('EACCES'), new Error('A bug'), null];
  expect(errors.map(isOutage)).toEqual([true, true, false, false, false]);
});
