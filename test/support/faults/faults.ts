import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * - `poison`: the categories projection fails on a category named Poison.
 * - `slow`: a rebuild of the entries halts before the batch that holds the entry titled Held.
 * - `newer`: the categories projection has a higher version, from the next start.
 * - `reshaped`: the same, and it cannot read its older documents.
 * - `job`: the job `fragile:1`, which each start queues, fails. It has one attempt.
 */
type Fault = 'poison' | 'slow' | 'newer' | 'reshaped' | 'job';

const DIST = new URL('../../../dist/', import.meta.url).href;

/** Switches bugs on and off in a server that is started with `settings`. */
export class Faults {
  private readonly folder = mkdtempSync(join(tmpdir(), 'feedlog-faults-'));
  private turns = 0;

  constructor(...initial: Fault[]) {
    for (const fault of initial) this.set(fault, true);
    afterAll(() => rmSync(this.folder, { recursive: true }));
  }

  get settings() {
    const preload = `
      import { statSync } from 'node:fs';
      import { setTimeout as sleep } from 'node:timers/promises';
      import { isMainThread } from 'node:worker_threads';
      if (isMainThread && process.argv.includes('serve')) {
        const on = (fault) => statSync(${JSON.stringify(this.folder)} + '/' + fault, { throwIfNoEntry: false })?.size;
        const built = (path) => import(${JSON.stringify(DIST)} + path + '.js');
        const wrap = ({ prototype }, method, first) => {
          const real = prototype[method];
          prototype[method] = function (...given) {
            return first.call(this, () => real.apply(this, given), ...given);
          };
        };
        await built('cli/serve/start-app');

        const { CategoriesModel } = await built('features/reading/subscriptions/category.projection');
        wrap(CategoriesModel, 'evolve', (real, doc, { data }) => {
          if (data.name === 'Poison' && on('poison')) throw new Error('A bug <b>bit</b>.');
          return real();
        });
        wrap(CategoriesModel, 'onModuleInit', function (real) {
          if (on('newer') || on('reshaped')) this.version++;
          if (on('reshaped')) this.oldestReadableVersion = this.version;
          return real();
        });

        wrap((await built('features/feeds/entries/entry.projection')).EntriesModel, 'apply', async function (real, events, generation) {
          const held = events.some(({ data }) => data.title === 'Held');
          // Each switching on is told apart, so that a short switching off is never missed.
          const turn = held && generation > this.projector.progressOf(this).generation && on('slow');
          while (turn && on('slow') === turn) await sleep(20);
          return real();
        });

        class Fragile extends (await built('platform/jobs/job')).JobHandler {
          kind = 'fragile';
          backOffMs = [];
          async run() {
            if (on('job')) throw new Error('It broke.');
          }
        }
        Reflect.getMetadata('providers', (await built('features/operations/operations.module')).OperationsModule).push(Fragile);
        wrap((await built('platform/jobs/job-queue')).JobQueue, 'onApplicationBootstrap', async function (real) {
          await real();
          const cause = { actor: null, correlationId: 'test', causationId: 'test' };
          await this.enqueue([{ kind: 'fragile', key: '1', owner: 'test', payload: {}, cause }]);
        });
      }`;
    return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(preload)}` };
  }

  set(fault: Fault, on: boolean) {
    if (on) writeFileSync(join(this.folder, fault), '.'.repeat(++this.turns));
    else rmSync(join(this.folder, fault), { force: true });
  }
}
