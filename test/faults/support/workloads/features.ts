import { Crawling } from './crawling.js';
import { Filtering } from './filtering.js';
import { Importing } from './importing.js';
import { Labelling } from './labelling.js';
import { Moving } from './moving.js';
import { Pushing } from './pushing.js';
import { Sharing } from './sharing.js';
import { Watching } from './watching.js';
import type { WorkloadClass } from './workload.js';

/** `Pushing` needs a server that is `reachableByHubs`. */
export const FEATURES: WorkloadClass[] = [
  Labelling,
  Filtering,
  Sharing,
  Importing,
  Moving,
  Watching,
  Crawling,
  Pushing,
];
