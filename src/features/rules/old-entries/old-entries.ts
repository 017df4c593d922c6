import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { CapacityLimiter } from '../../../platform/concurrency/capacity-limiter.js';
import { Unprocessable } from '../../../platform/primitives/problems.js';
import { intersect, joined, type Ranges, rangesOf, valuesOf } from '../../../platform/primitives/ranges.js';
import { entryIds, seqsByFeed } from '../../feeds/entries/entry-ids.contract.js';
import { GetEntryTexts } from '../../feeds/entries/entry-text.queries.js';
import { SelectEntries } from '../../reading/entries/entry.queries.js';
import type { EntrySet } from '../../reading/reader/reader.events.js';
import { scopeOf } from '../definitions/rule-set.js';
import type { RuleDefinition } from '../definitions/rule.events.js';
import { type Conditions, patternsOf, readsContent } from '../matching/patterns.js';
import { RuleMatcher } from '../matching/rule-matcher.js';

const SCAN_SECONDS = 60;
/** Old content comes from MongoDB, and is decoded on the event loop. */
const MOST_WITH_CONTENT = 500;

/** Finds what a rule matches among the entries that a user's sources already have. */
@Injectable()
export class OldEntries {
  private readonly scans = new CapacityLimiter({ what: 'previews and applications of patterns', total: 64, each: 2 });

  constructor(
    private readonly matcher: RuleMatcher,
    private readonly queries: QueryBus,
  ) {}

  /** The search index answers `q`, so only what it finds is read for the patterns. */
  async matching(user: string, rule: RuleDefinition): Promise<{ entries: EntrySet; ids: Ranges }> {
    const select = async (q?: string): Promise<Ranges> =>
      Object.entries(await this.queries.execute(new SelectEntries(user, { ...scopeOf(rule), q }))).flatMap(
        ([feed, seqs]) => entryIds(Number(feed), seqs),
      );
    // A search alone would also give the entries that have no source.
    let ids = rule.q ? intersect(await select(), await select(rule.q)) : await select();
    if (patternsOf(rule).length > 0) {
      const release = this.scans.take(user);
      ids = await this.scan(user, { q: null, pattern: rule.pattern, except: rule.except }, ids).finally(release);
    }
    return { entries: Object.fromEntries(seqsByFeed(ids)), ids };
  }

  /** In two halves at once, so that one's entries are loaded while the other's are matched. */
  private async scan(user: string, conditions: Conditions, among: Ranges): Promise<Ranges> {
    const ids = Float64Array.from(valuesOf(among));
    const halves = [ids.subarray(0, ids.length >>> 1), ids.subarray(ids.length >>> 1)];
    const scans = halves.map((half) => this.scanPart(user, conditions, half));
    // If one half fails, the scan still counts towards the user's limit until the other has ended.
    await Promise.allSettled(scans);
    return joined(await Promise.all(scans));
  }

  private async scanPart(user: string, conditions: Conditions, ids: Float64Array): Promise<Ranges> {
    const withContent = readsContent(conditions);
    const deadline = performance.now() + SCAN_SECONDS * 1000;
    const found: Ranges[] = [];
    for (let at = 0; at < ids.length;) {
      if (performance.now() > deadline)
        throw new Unprocessable(
          `pattern: took over ${SCAN_SECONDS} seconds. Narrow the rule with q, source or category`,
        );
      const { matches, taken } = await this.matcher.matchBatch(user, `old entries ${withContent}`, async (size) => {
        const part = [...ids.subarray(at, at + Math.min(size, withContent ? MOST_WITH_CONTENT : Infinity))];
        const texts = await this.queries.execute(new GetEntryTexts(part, { withContent, areNew: false }));
        const rules = [{ ...conditions, among: rangesOf(part), isNarrow: false }];
        return { rules, entries: texts.map((text) => Object.assign(text, { sortKey: 0 })), taken: part.length };
      });
      found.push(...matches);
      at += taken;
    }
    return joined(found);
  }
}
