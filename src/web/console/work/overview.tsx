import type { VNode } from 'preact';
import { ParkedJobs } from './parked-jobs.js';
import { Projections } from './projections.js';
import { Sagas } from './sagas.js';

export function Overview(): VNode {
  return (
    <div class="overview">
      <Projections />
      <div class="stack">
        <ParkedJobs />
        <Sagas />
      </div>
    </div>
  );
}
