import type { QueryFilter } from 'mongoose';
import type { Leased } from './leased.js';

export interface SlotLimits {
  /** Given how many groups have work running. */
  slotsPerGroup(groups: number): number;
  /** For the rows that use one resource, which they name in `lane`. */
  slotsPerResource?: number;
}

type Member = Pick<Leased, 'group' | 'lane'>;

/** How many of a queue's slots each group and each resource holds, and who may have more. */
export class SlotAllocation {
  private readonly groups = new Map<string, number>();
  private readonly resources = new Map<string, number>();
  private readonly perGroup: number;
  private readonly perResource: number;

  constructor(limits: SlotLimits, running: Iterable<Member>) {
    for (const row of running) this.count(row);
    this.perGroup = limits.slotsPerGroup(Math.max(this.groups.size, 1));
    this.perResource = limits.slotsPerResource ?? Infinity;
  }

  /** Finds the rows whose group and resource both have room. */
  withRoom(): QueryFilter<Leased> {
    const resources = full(this.resources, this.perResource);
    return {
      group: { $nin: full(this.groups, this.perGroup) },
      ...(resources.length > 0 && { lane: { $nin: resources } }),
    };
  }

  /** Whether `withRoom` leaves any rows out. */
  get isAnyFull(): boolean {
    return full(this.groups, this.perGroup).length + full(this.resources, this.perResource).length > 0;
  }

  /** Gives a row a slot, if it may have one. */
  admit(row: Member): boolean {
    if ((this.groups.get(row.group) ?? 0) >= this.perGroup) return false;
    if (row.lane && (this.resources.get(row.lane) ?? 0) >= this.perResource) return false;
    this.count(row);
    return true;
  }

  private count({ group, lane }: Member): void {
    this.groups.set(group, (this.groups.get(group) ?? 0) + 1);
    if (lane) this.resources.set(lane, (this.resources.get(lane) ?? 0) + 1);
  }
}

function full(counts: Map<string, number>, limit: number): string[] {
  return [...counts].filter(([, count]) => count >= limit).map(([key]) => key);
}
