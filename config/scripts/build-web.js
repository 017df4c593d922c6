// Bundles each folder of src/web that has an index.html into dist/web: NAME.html, and its files under assets/.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';

const SOURCE = 'src/web';
const OUTPUT = 'dist/web';

const OPTIONS = {
  bundle: true,
  minify: true,
  target: ['chrome123', 'firefox128', 'safari17.5'],
  logLevel: 'warning',
};

const addressOf = (file) => `assets/${basename(file)}`;

/** Writes the page, and gives the addresses of all its files. */
function buildPage(name) {
  const entry = `${SOURCE}/${name}/main.tsx`;
  const { outputs } = buildSync({
    ...OPTIONS,
    entryPoints: { [name]: entry },
    outdir: `${OUTPUT}/assets`,
    format: 'esm',
    splitting: true,
    entryNames: '[name]-[hash]',
    loader: { '.svg': 'file' },
    metafile: true,
  }).metafile;
  const script = Object.keys(outputs).find((file) => outputs[file].entryPoint === entry);
  const { cssBundle, imports } = outputs[script];
  const icon = Object.keys(outputs).find(
    (file) => `${SOURCE}/shared/icon.svg` in outputs[file].inputs && file.endsWith('.svg'),
  );
  // Addresses are relative, so that the pages work under any prefix of a proxy.
  const tags = [
    `<link rel="icon" href="${addressOf(icon)}" />`,
    `<link rel="stylesheet" href="${addressOf(cssBundle)}" />`,
    `<script type="module" src="${addressOf(script)}"></script>`,
    ...imports
      .filter(({ kind }) => kind === 'import-statement')
      .map(({ path }) => `<link rel="modulepreload" href="${addressOf(path)}" />`),
  ];
  const html = readFileSync(`${SOURCE}/${name}/index.html`, 'utf8');
  writeFileSync(`${OUTPUT}/${name}.html`, html.replace('</head>', `${tags.join('')}</head>`));
  return Object.keys(outputs).map(addressOf);
}

/** The worker's text changes with the reader's files, which is how a browser learns of a new release. */
function buildServiceWorker(assets) {
  const release = createHash('sha256')
    .update(assets.join())
    .update(readFileSync(`${OUTPUT}/reader.html`))
    .digest('hex');
  buildSync({
    ...OPTIONS,
    entryPoints: [`${SOURCE}/service-worker/main.ts`],
    outfile: `${OUTPUT}/service-worker.js`,
    define: { ASSETS: JSON.stringify(assets), RELEASE: JSON.stringify(release.slice(0, 16)) },
  });
}

function compressAll() {
  for (const name of readdirSync(OUTPUT, { recursive: true }).filter((name) => /\.(js|css|html|svg)$/.test(name))) {
    const file = join(OUTPUT, name);
    const content = readFileSync(file);
    writeFileSync(`${file}.gz`, gzipSync(content, { level: 9 }));
    writeFileSync(`${file}.br`, brotliCompressSync(content));
  }
}

const pages = readdirSync(SOURCE).filter((name) => existsSync(`${SOURCE}/${name}/index.html`));
const assets = Object.fromEntries(pages.map((name) => [name, buildPage(name)]));
buildServiceWorker(assets.reader);
cpSync(`${SOURCE}/reader/static`, OUTPUT, { recursive: true });
compressAll();
