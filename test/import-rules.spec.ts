import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, symlink, writeFile, copyFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';

// Each file of a made-up project, with what it imports.
const project = {
  'main.ts': ['./app.module.js', './cli/serve.js'],
  'app.module.ts': ['./feeds/poller.js'],
  'cli/serve.ts': ['../feeds/poller.js'],
  'feeds/poller.ts': ['../jobs/queue.js', './feed.events.js', 'zod'],
  'feeds/feed.events.ts': [],
  'jobs/queue.ts': [],
  'reading/list.ts': ['../feeds/feed.events.js'],
  'reading/list.spec.ts': ['../feeds/poller.js'],

  'jobs/upward.ts': ['../accounts/user.events.js'],
  'accounts/user.events.ts': [],
  'reading/digging.ts': ['../feeds/deep/poll.events.js'],
  'feeds/deep/poll.events.ts': [],
  'reading/prying.ts': ['../feeds/poller.js'],
  'reading/assembling.ts': ['../cli/serve.js'],
  'reading/astray.ts': ['../utils/misc.js'],
  'utils/misc.ts': [],
  'http/egg.ts': ['./hen.js'],
  'http/hen.ts': ['./egg.js'],
  'http/tool.ts': ['fast-check'],
  'search/fts/index.ts': ['../../comments/comment.events.js'],
  'search/search.queries.ts': [],
  'comments/comment.events.ts': [],
  'comments/thread/finder.ts': ['../../search/search.queries.js'],
};

it('reports each breach of the layout, and no import that the layout allows', async () => {
  const root = await mkdtemp(join(tmpdir(), 'feedlog-imports-'));
  try {
    await symlink(resolve('node_modules'), join(root, 'node_modules'), 'junction');
    await copyFile('package.json', join(root, 'package.json'));
    for (const [name, imports] of Object.entries(project)) {
      const file = join(root, 'src', name);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, imports.map((path) => `import '${path}';\n`).join(''));
    }
    const cruiser = resolve('node_modules/dependency-cruiser/bin/dependency-cruise.mjs');
    const args = [cruiser, '-c', resolve('config/dependency-cruiser.js'), '--output-type', 'json', 'src'];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: root });

    const found = JSON.parse(stdout).summary.violations.map(
      ({ rule, from }) => `${rule.severity} ${rule.name} ${from}`,
    );
    expect(found.sort()).toEqual([
      'error feature-cycle src/comments',
      'error feature-cycle src/search',
      'error feature-internals src/reading/digging.ts',
      'error feature-internals src/reading/prying.ts',
      'error file-cycle src/http/egg.ts',
      'error foundation-imports-feature src/jobs/upward.ts',
      'error imports-assembly src/reading/assembling.ts',
      'error not-shipped src/http/tool.ts',
      'error outside-the-layout src/reading/astray.ts',
    ]);
  } finally {
    await rm(root, { recursive: true });
  }
});
