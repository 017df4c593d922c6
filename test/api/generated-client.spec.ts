import { execFile } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Feedlog } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { article, PARAGRAPHS } from '../support/scraping.js';

const feedlog = Feedlog.forTests({ TRANSLATION_PROVIDER: 'none' });
const publisher = Publisher.forTests();
/** It is no `.ts` file, because it compiles only beside the generated types. */
const PROGRAM = new URL('client-program.ts.txt', import.meta.url);
const folder = mkdtempSync(join(tmpdir(), 'feedlog-client-'));
const node = (...args: string[]) =>
  promisify(execFile)(process.execPath, args, { cwd: folder }).catch(({ stdout, stderr }) => {
    throw new Error(stdout + stderr);
  });

afterAll(() => rmSync(folder, { recursive: true }));

it('gives a client against which a program with no cast compiles and runs [slow]', async () => {
  expect(readFileSync(PROGRAM, 'utf8')).not.toMatch(/\b(as|any)\b|\w!/);
  symlinkSync(fileURLToPath(new URL('../../node_modules', import.meta.url)), join(folder, 'node_modules'));
  copyFileSync(PROGRAM, join(folder, 'program.ts'));
  writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
  await node('node_modules/openapi-typescript/bin/cli.js', `${feedlog.url}/openapi.json`, '-o', 'feedlog.d.ts');
  await node('node_modules/typescript/bin/tsc', '--strict', '--skipLibCheck', '--module', 'nodenext', 'program.ts');

  const input = [
    feedlog.url,
    (await feedlog.user()).token,
    publisher.feed(posts(1, 2)).url,
    publisher.page(article()).url,
  ];
  const script = `console.log(JSON.stringify(await (await import('./program.js')).run(...${JSON.stringify(input)})))`;
  expect(JSON.parse((await node('--input-type=module', '-e', script)).stdout)).toEqual({
    source: 'A feed',
    starred: true,
    title: 'Tidal power comes to town',
    markdown: expect.stringContaining(PARAGRAPHS[0]!),
    keyword: expect.stringContaining('tidal power'),
    label: 'positive',
  });
});

it('gives each operation a name of its own, and defines every schema that it refers to', async () => {
  const { text, body } = await feedlog.anonymous.get('/openapi.json');
  const ids = [...text.matchAll(/"operationId":"(\w+)"/g)].map(([, id]) => id);
  expect(ids).toEqual(expect.arrayContaining(['getSourceById', 'getScrapeByTaskIdResultsContent']));
  expect(new Set(ids).size).toBe(ids.length);
  const referred = [...text.matchAll(/"\$ref":"([^"]+)"/g)].map(([, ref]) => ref!.replace('#/components/schemas/', ''));
  expect(Object.keys(body.components.schemas)).toEqual(expect.arrayContaining([...new Set(referred)]));
});
