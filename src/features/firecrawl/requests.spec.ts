import { address } from './requests.contract.js';

it.each([
  ['example.com/a?b', 'https://example.com/a?b'],
  ['example.com:443', 'https://example.com:443'],
  ['example.com:8080/a', 'http://example.com:8080/a'],
  ['http://example.com/', 'http://example.com/'],
])('takes the address %s for %s', (given, meant) => {
  expect(address.parse(given)).toBe(meant);
});
