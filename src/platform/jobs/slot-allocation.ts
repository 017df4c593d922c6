import type { mongo } from 'mongoose';
import type { Leased } from './leased.js';

export interface SlotLimits {
  /** Given how many groups have work running. */
  slotsPerGroup(groups: number): number;
  slotsPerLane?: number;
}

type Member = Pick<Leased, 'group' | 'lane'>;

/** How many of a queue's slots each group and each lane holds, and who may have more. */
export class SlotAllocation {
  private readonly groups = new Map<string, number>();
  private readonly lanes = new Map<string, number>();
  private readonly perGroup: number;
  private readonly perLane: number;

  constructor(limits: SlotLimits, running: Iterable<Member>) {
    for (const row of running) this.count(row);
    this.perGroup = limits.slotsPerGroup(Math.max(this.groups.size, 1));
    this.perLane = limits.slotsPerLane ?? Infinity;
  }

  /** Finds the rows whose group and lane both have room. */
  withRoom(): mongo.Filter<Leased> {
    const lanes = full(this.lanes, this.perLane);
    return { group: { $nin: full(this.groups, this.perGroup) }, ...(lanes.length > 0 && { lane: { $nin: lanes } }) };
  }

  /** Gives a row a slot, if it may have one. */
  admit(row: Member): boolean {
    if ((this.groups.get(row.group) ?? 0) >= this.perGroup) return false;
    if (row.lane && (this.lanes.get(row.lane) ?? 0) >= this.perLane) return false;
    this.count(row);
    return true;
  }

  private count({ group, lane }: Member): void {
    this.groups.set(group, (this.groups.get(group) ?? 0) + 1);
    if (lane) this.lanes.set(lane, (this.lanes.get(lane) ?? 0) + 1);
  }
}

function full(counts: Map<string, number>, limit: number): string[] {
  return [...counts].filter(([, count]) => count >= limit).map(([key]) => key);
}
