import { decodeText } from './decode.js';

describe.each(['ISO-8859-1', 'latin1', 'windows-1252', '"us-ascii"'])('a document that is served as %s', (label) => {
  it.each([
    ['UTF-8 that says so', '<?xml version="1.0" encoding="UTF-8"?>Crème d’août', 'utf8'],
    ['UTF-8 with no declaration', '{"title":"Crème 🌱"}', 'utf8'],
    ['UTF-8 that repeats the wrong label', '<?xml version="1.0" encoding="ISO-8859-1"?>Crème', 'utf8'],
    ['Latin-1', '<?xml version="1.0"?>Crème', 'latin1'],
    ['Latin-1 that claims to be UTF-8', '<?xml version="1.0" encoding="UTF-8"?>Crème', 'latin1'],
  ] as const)('is read rightly if it is %s', (_, text, encoding) => {
    expect(decodeText(Buffer.from(text, encoding), `text/xml; charset=${label}`)).toBe(text);
  });
});

it('obeys any other label, even if the bytes are valid UTF-8', () => {
  expect(decodeText(Buffer.from([0xd0, 0xb8]), 'text/xml; charset=windows-1251')).toBe('Рё');
});
