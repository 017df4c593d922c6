/** A feature may import only those before it, which rules out cycles between features. */
const FEATURES = [
  'accounts',
  'feeds',
  'websub',
  'scraping',
  'crawling',
  'firecrawl',
  'search',
  'reading',
  'rules',
  'comments',
  'feed-route',
  'full-text',
  'greader',
  'sharing',
  'imports',
  'quotas',
  'privacy',
  'retention',
  'media',
  'operations',
  'web-pages',
];

const features = (names) => `^src/features/(${names.join('|')})/`;
const feature = features(FEATURES);
const platform = '^src/platform/';
const web = '^src/web/';
const assembly = '^src/((app|platform)\\.module\\.ts$|event-kinds\\.ts$|main\\.ts$|cli/)';
const featureSurface = '\\.(events|commands|queries|contract)\\.ts$';

const rules = [
  {
    name: 'platform-imports-feature',
    comment: 'Features use the platform, never the reverse.',
    from: { path: platform },
    to: { path: feature },
  },
  {
    name: 'feature-internals',
    comment: "A feature imports only another's *.events, *.commands, *.queries and *.contract files.",
    from: { path: feature },
    to: { path: feature, pathNot: ['^src/features/$1/', featureSurface] },
  },
  ...FEATURES.slice(0, -1).map((name, index) => ({
    name: 'feature-order',
    comment: 'A feature imports only those before it in the list at the top of this file.',
    from: { path: features([name]) },
    to: { path: features(FEATURES.slice(index + 1)) },
  })),
  {
    name: 'imports-assembly',
    comment: 'app.module.ts, main.ts and cli/ put the parts together, so no part may depend on them.',
    from: { path: [feature, platform] },
    to: { path: assembly },
  },
  {
    name: 'outside-the-layout',
    comment: 'Code belongs to a feature or to the platform. A new feature goes in the list at the top of this file.',
    from: {},
    to: { path: '^src/', pathNot: [feature, platform, web, assembly] },
  },
  {
    name: 'server-imports-web',
    comment: 'The pages run in a browser, and the server only sends their files.',
    from: { pathNot: web },
    to: { path: web },
  },
  {
    name: 'web-imports-server',
    comment: "The pages are clients of the public API. From the server they take only its contracts' types.",
    from: { path: web },
    to: { path: '^src/', pathNot: [web, '\\.contract\\.ts$'] },
  },
  {
    name: 'web-runs-server-code',
    comment: 'Use `import type`, so that none of the server goes into a page.',
    from: { path: web },
    to: { path: '^src/', pathNot: web, dependencyTypesNot: ['type-only'] },
  },
  {
    name: 'page-imports-page',
    comment: 'What two pages need belongs in src/web/shared.',
    from: { path: '^src/web/([^/]+)/' },
    to: { path: web, pathNot: '^src/web/($1|shared)/' },
  },
  {
    name: 'file-cycle',
    from: { path: '^src/' },
    to: { circular: true },
  },
  {
    name: 'folder-cycle',
    comment: 'Of two folders, at most one imports the other, directly or through a third.',
    scope: 'folder',
    from: { path: '^src/' },
    to: { circular: true },
  },
  {
    name: 'not-shipped',
    comment: 'An installed Feedlog has only dist/ and the packages under "dependencies". The pages are bundled.',
    from: { path: '^src/', pathNot: web },
    to: { dependencyTypes: ['npm-dev', 'npm-no-pkg'], dependencyTypesNot: ['type-only', 'npm'] },
  },
];

export default {
  forbidden: rules.map((rule) => ({ severity: 'error', ...rule })),
  options: {
    exclude: { path: '\\.spec\\.ts$' },
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
  },
};
