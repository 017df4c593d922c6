import argon2 from 'argon2';
import { sha256 } from '../../../platform/primitives/ids.js';
import { appToken, checkPassword } from './secrets.js';

it("takes a hash that was stored at another cost, and derives an app's token at that cost", async () => {
  const cost = { memoryCost: 19 * 1024, timeCost: 2, parallelism: 1 };
  const stored = await argon2.hash('a password', cost);
  expect([await checkPassword(stored, 'a password'), await checkPassword(stored, 'another')]).toEqual([true, false]);
  const secret = await argon2.hash('a password', { ...cost, salt: Buffer.from(sha256(stored), 'hex'), raw: true });
  expect((await appToken('u1', 'a password', stored)).token).toBe(`u1_app${secret.toString('hex')}`);
});
