import { setTimeout as sleep } from 'node:timers/promises';
import type { Driver } from './drivers/driver.js';
import { mb, round, type Row } from './figures.js';
import type { Origin } from './origin/origin.js';
import { cpuSeconds, disk, machineCpuSeconds, memory } from './usage.js';

/** Measures scenarios, and prints each row as it comes. */
export class Meter {
  readonly rows: Record<string, Row> = {};
  private peak: Row = {};

  constructor(
    private readonly driver: Driver,
    private readonly origin: Origin,
  ) {}

  record(name: string, row: Row) {
    this.rows[name] = row;
    console.log(name.padEnd(20), ...Object.entries(row).map(([key, value]) => `${key}=${value}`));
  }

  /**
   * `cpuS` is the product's whole process tree, and `harnessCpuS` the origin and the load client, on the same cores.
   * `noiseCpuS` is all else on the machine: when it is large, distrust the wall time.
   */
  async measure<Extra extends Row>(name: string, action: (start: number) => Promise<Extra>) {
    await this.origin.ask('reset');
    const productCpu = () => cpuSeconds(this.driver.pids);
    const before = { product: productCpu(), ours: cpuSeconds([process.pid]), machine: machineCpuSeconds() };
    const start = performance.now();
    const extra = await action(start);
    const wallS = round((performance.now() - start) / 1e3, 3);

    // Work that trails the visible result counts as CPU, for up to 5 s.
    let used = productCpu();
    for (let i = 0, last = -1; i < 50 && used - last > 0.015; i++) {
      await sleep(100);
      [last, used] = [used, productCpu()];
    }
    const ours = cpuSeconds([process.pid]) - before.ours;
    const cpuS = round(used - before.product);
    const { ok, notModified, other, bytes } = await this.origin.ask('stats');
    const traffic = { origin200: ok, origin304: notModified, originOther: other, originMB: mb(bytes) };
    const row = {
      wallS,
      cpuS,
      ...extra,
      ...(ok + notModified + other > 0 && traffic),
      harnessCpuS: round(Math.max(0, ours - cpuS)),
      noiseCpuS: round(Math.max(0, machineCpuSeconds() - before.machine - ours)),
    };
    await this.sampleMemory();
    this.record(name, row);
    return { ...traffic, ...row };
  }

  /** Samples memory every 2 s and after each row while `scenarios` run, and records its peak as `name`. */
  async watchMemory(name: string, scenarios: () => Promise<void>) {
    this.peak = {};
    await this.sampleMemory();
    const sampler = setInterval(() => void this.sampleMemory(), 2000);
    await scenarios().finally(() => clearInterval(sampler));
    this.record(name, { ...this.peak });
  }

  /** Leaves the product paused. Until a clean stop, some of its data is only in memory and in write-ahead files. */
  async pauseAndRecordDisk() {
    const { dataDir, journal } = this.driver;
    const running = disk(dataDir, journal);
    await this.driver.pause();
    this.record('disk', { ...running, dataMB: disk(dataDir, journal).dataMB, dataWhileRunningMB: running.dataMB });
  }

  async sampleMemory() {
    const sample = await memory(this.driver.pids);
    for (const [name, bytes] of Object.entries(sample)) this.peak[name] = Math.max(this.peak[name] ?? 0, mb(bytes));
    return mb(sample.total);
  }
}
