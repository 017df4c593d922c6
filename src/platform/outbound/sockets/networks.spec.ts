import { isAllowed, parseNetworks } from './networks.js';

const allows = (setting, ip) => isAllowed(parseNetworks(setting), ip);

describe('public', () => {
  it.each(
    `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.9.9.9 168.63.129.16 169.254.0.1 172.16.0.1
     172.31.255.255 192.0.0.8 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
     :: ::1 ::7f00:1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:a00:1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::808:808
     2002:7f00:1:: 2002:c0a8:101::1 2001::1 2001:db8::1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 100::1
     4000::1 localhost 0x8.8.8.8 8.8.8`.split(/\s+/),
  )('leaves out %s', (ip) => expect(allows('public', ip)).toBe(false));

  it.each('8.8.8.8 100.63.255.255 172.32.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::1'.split(' '))(
    'takes in %s',
    (ip) => expect(allows('public', ip)).toBe(true),
  );
});

describe('ranges', () => {
  it.each([
    ['127.0.0.0/8', '127.1.2.3', true],
    ['127.0.0.0/8', '::ffff:127.1.2.3', true],
    ['127.0.0.0/8', '64:ff9b::7f00:1', false],
    ['127.0.0.0/8', '8.8.8.8', false],
    ['127.0.0.0/8', '::1', false],
    ['127.0.0.1', '127.0.0.1', true],
    ['127.0.0.1', '127.0.0.2', false],
    ['::/0', '::ffff:10.0.0.1', false],
    ['::ffff:10.0.0.0/104', '10.9.9.9', true],
    [' Public , fd00::/8, ', 'fd12::1', true],
    [' Public , fd00::/8, ', '8.8.8.8', true],
  ])('%s on %s is %s', (setting, ip, expected) => expect(allows(setting, ip)).toBe(expected));

  it.each(['private', '10.0.0.0/33', '10/8', '010.0.0.0/8', '10.0.0.0/', '::/129', '10.0.0.0/8 ::1'])(
    'refuses %s by name',
    (part) => expect(() => parseNetworks(`public,${part}`)).toThrow(`"${part}"`),
  );

  it('refuses an empty list', () => expect(() => parseNetworks(' , ')).toThrow('No network'));
});
