import { substituteSystem } from './mongod-download.js';

it("takes Ubuntu's build for Debian on arm64, and a system's own where there is one", () => {
  expect(substituteSystem({ system: 'debian', release: 12, arch: 'arm64' })).toMatchObject({
    dist: 'ubuntu',
    release: '22.04',
  });
  expect(substituteSystem({ system: 'debian', release: 12, arch: 'x64' })).toBeUndefined();
  expect(substituteSystem({ system: 'ubuntu', release: 24.04, arch: 'arm64' })).toBeUndefined();
});

it.each([
  { system: 'debian', release: 11, arch: 'x64' },
  { system: 'win32', release: NaN, arch: 'arm64' },
])('says that $system on $arch has no build', (machine) => {
  expect(() => substituteSystem(machine)).toThrow('publishes no build');
});
