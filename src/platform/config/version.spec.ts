import { checkNodeVersion } from './version.js';

it.each(['20.19.0', '22.12.0', '24.18.1', '24.22.0', '26.0.0'])('runs on Node %s', (version) => {
  expect(() => checkNodeVersion(version)).not.toThrow();
});

it.each(['20.18.3', '24.19.0', '24.20.1', '24.21.9'])('refuses Node %s', (version) => {
  expect(() => checkNodeVersion(version)).toThrow(`does not run on Node ${version}`);
});
