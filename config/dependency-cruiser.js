const FEATURES = [
  'accounts',
  'feeds',
  'reading',
  'comments',
  'scraping',
  'search',
  'full-text',
  'greader',
  'operations',
  'privacy',
];
const FOUNDATIONS = [
  'event-log',
  'projections',
  'jobs',
  'outbound',
  'http',
  'config',
  'mongo',
  'html',
  'workers',
  'kernel',
];

const feature = `^src/(${FEATURES.join('|')})/`;
const foundation = `^src/(${FOUNDATIONS.join('|')})/`;
const assembly = '^src/((app|foundations)\\.module\\.ts$|event-kinds\\.ts$|main\\.ts$|cli/)';
// Only at the top of a feature's folder, since `feature-cycle` would not see an import that ends in a subfolder.
const featureSurface = '^src/[^/]+/[^/]+\\.(events|commands|queries|contract)\\.ts$';

const rules = [
  {
    name: 'foundation-imports-feature',
    comment: 'Features stand on the foundations, never the reverse.',
    from: { path: foundation },
    to: { path: feature },
  },
  {
    name: 'feature-internals',
    comment: "A feature imports only another's *.events, *.commands, *.queries and *.contract files, at its top.",
    from: { path: feature },
    to: { path: feature, pathNot: ['^src/$1/', featureSurface] },
  },
  {
    name: 'imports-assembly',
    comment: 'app.module.ts, main.ts and cli/ put the parts together, so no part may depend on them.',
    from: { path: [feature, foundation] },
    to: { path: assembly },
  },
  {
    name: 'outside-the-layout',
    comment: 'Code belongs to a feature or a foundation. A new one is added to the lists at the top of this file.',
    from: {},
    to: { path: '^src/', pathNot: [feature, foundation, assembly] },
  },
  {
    name: 'file-cycle',
    from: { path: '^src/' },
    to: { circular: true },
  },
  {
    name: 'feature-cycle',
    comment: 'Of two features, at most one depends on the other, directly or through a third.',
    scope: 'folder',
    from: { path: `^src/(${FEATURES.join('|')})$` },
    to: { circular: true },
  },
  {
    name: 'not-shipped',
    comment: 'An installed Feedlog has only dist/ and the packages under "dependencies".',
    from: { path: '^src/' },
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
