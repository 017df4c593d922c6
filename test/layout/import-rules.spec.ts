import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, symlink, writeFile, copyFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';

// Each file of a made-up project, with what it imports.
const project = {
  'main.ts': ['./app.module.js', './cli/serve.js'],
  'app.module.ts': ['./features/feeds/polling/poller.js'],
  'cli/serve.ts': ['../features/feeds/polling/poller.js'],
  'features/feeds/polling/poller.ts': ['../../../platform/jobs/queue.js', '../feed/feed.events.js', 'zod'],
  'features/feeds/feed/feed.events.ts': [],
  'platform/jobs/queue.ts': [],
  'features/reading/list.ts': ['../feeds/feed/feed.events.js'],
  'features/reading/list.spec.ts': ['../feeds/polling/poller.js'],
  'web/reader/main.ts': ['../shared/router.js', 'preact'],
  'web/shared/router.ts': [],

  'platform/http/upward.ts': ['../../features/accounts/user.events.js'],
  'features/accounts/user.events.ts': [],
  'features/reading/internal.ts': ['../feeds/polling/poller.js'],
  'features/comments/assembling.ts': ['../../cli/serve.js'],
  'features/reading/astray.ts': ['../../utils/misc.js'],
  'utils/misc.ts': [],
  'platform/http/a.ts': ['./b.js'],
  'platform/http/b.ts': ['./a.js'],
  'platform/http/tool.ts': ['fast-check'],
  'features/search/fts/index.ts': ['../../privacy/privacy.events.js'],
  'features/privacy/privacy.events.ts': [],
  'features/scraping/tasks/task.ts': ['../stages/names.js'],
  'features/scraping/tasks/types.ts': [],
  'features/scraping/stages/names.ts': [],
  'features/scraping/stages/stage.ts': ['../tasks/types.js'],
  'web/console/main.ts': ['../reader/main.js'],
  'web/reader/bundling.ts': ['../../features/feeds/feed/feed.contract.js'],
  'features/feeds/feed/feed.contract.ts': [],
  'cli/page.ts': ['../web/shared/router.js'],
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
      'error feature-internals src/features/reading/internal.ts',
      'error feature-order src/features/search/fts/index.ts',
      'error file-cycle src/platform/http/a.ts',
      'error folder-cycle src/features/scraping/stages',
      'error folder-cycle src/features/scraping/tasks',
      'error imports-assembly src/features/comments/assembling.ts',
      'error not-shipped src/platform/http/tool.ts',
      'error outside-the-layout src/features/reading/astray.ts',
      'error page-imports-page src/web/console/main.ts',
      'error platform-imports-feature src/platform/http/upward.ts',
      'error server-imports-web src/cli/page.ts',
      'error web-runs-server-code src/web/reader/bundling.ts',
    ]);
  } finally {
    await rm(root, { recursive: true });
  }
});
