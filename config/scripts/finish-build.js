import { chmodSync, existsSync } from 'node:fs';
import { stampBuild } from './build-stamp.js';

if (existsSync('dist/main.js')) chmodSync('dist/main.js', 0o755);
stampBuild();
