import { messageOf } from './problems.js';
import { redactAddresses } from './redact.js';

it.each([
  [
    'No answer from https://me:p@ss@example.com/feed?token=secret today',
    'No answer from https://example.com/feed?… today',
  ],
  [
    'E11000 duplicate key error index: url_1 dup key: { url: "secret" }',
    'E11000 duplicate key error index: url_1 dup key: …',
  ],
  ['Cast to Number failed for value "secret" (type string)', 'Cast to Number failed for value …'],
  [`Unexpected token 's', "secret" is not valid JSON`, 'Unexpected token … is not valid JSON'],
  ['Is me@example.com at https://example.com/@me ?', 'Is me@example.com at https://example.com/@me ?'],
])('redacts %s', (message, redacted) => expect(messageOf(new Error(message))).toBe(redacted));

it('keeps JSON valid', () => {
  const json = JSON.stringify({ html: '<a href="http://a:b@example.com/?c=d">\n', next: 'me@example.com' });
  expect(JSON.parse(redactAddresses(json))).toEqual({
    html: '<a href="http://example.com/?…">\n',
    next: 'me@example.com',
  });
});
