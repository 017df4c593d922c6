import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { type Ranges, rangesOf, valuesOf } from '../../../platform/primitives/ranges.js';
import { seqsByFeed } from '../../feeds/entries/entry-ids.contract.js';
import { GetEntryTexts } from '../../feeds/entries/entry-text.queries.js';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import { FindOriginals } from '../../reading/duplicates/duplicate.queries.js';
import type { RuleEffect } from '../../reading/rule-runs/rule-run.commands.js';
import type { HeldFeed } from '../../reading/rule-runs/rule-run.queries.js';
import { changesOf, originOf, type StoredRule } from '../definitions/rule-set.js';
import { hasConditions, readsContent } from '../matching/patterns.js';
import { type Batch, RuleMatcher } from '../matching/rule-matcher.js';
import { firstBatch, idsIn, type Part } from './batches.js';

/** Limits the feeds of a batch times the rules, and so the time for which recording a batch takes the event loop. */
const MAX_MARKED_FEEDS = 5000;

/** Finds what a user's rules do to the entries that are held for them. */
@Injectable()
export class NewEntries {
  constructor(
    private readonly matcher: RuleMatcher,
    private readonly queries: QueryBus,
  ) {}

  /** Takes one batch from the start of `held`. Throws `RuleTooCostly`. */
  async effectsOf(
    user: string,
    rules: StoredRule[],
    held: HeldFeed[],
  ): Promise<{ parts: Part[]; effects: RuleEffect[] }> {
    const { parts, matches } = await this.matcher.matchBatch(user, 'new entries', (size) =>
      this.load(rules, firstBatch(held, size, Math.ceil(MAX_MARKED_FEEDS / (rules.length + 1)))),
    );
    const effects = rules.flatMap(({ id, definition: { name, marks, webhook } }, index) =>
      effectOn(matches[index] ?? [], {
        changes: changesOf(marks),
        by: originOf(id, name),
        hasWebhook: webhook !== null,
      }),
    );
    return { parts, effects };
  }

  /** What the built-in rule does, for a user who wants duplicates to arrive read. */
  async onDuplicates(user: string, parts: Part[]): Promise<RuleEffect[]> {
    const ids = [...valuesOf(idsIn(parts))];
    const originals = await this.queries.execute(new FindOriginals(user, ids));
    const duplicates = rangesOf(ids.filter((_, at) => originals[at] !== null));
    return effectOn(duplicates, { changes: { is_read: true }, by: { rule: 'duplicates' }, hasWebhook: false });
  }

  private async load(stored: StoredRule[], parts: Part[]): Promise<Batch & { parts: Part[] }> {
    const rules = stored.map(({ definition }) => {
      const { q, pattern, except, source } = definition;
      return { q, pattern, except, among: idsIn(parts, definition), isNarrow: source !== null };
    });
    const reading = stored.filter(({ definition }, at) => rules[at]?.among.length && hasConditions(definition));
    const withContent = reading.some(({ definition }) => readsContent(definition));
    const ids = reading.length > 0 ? [...valuesOf(idsIn(parts))] : [];
    const timelines = new Map(parts.map(({ feed, timeline }) => [feed, timeline]));
    const entries = (await this.queries.execute(new GetEntryTexts(ids, { withContent, areNew: true }))).map((text) => {
      const { feed, seq } = splitEntryId(text._id);
      return Object.assign(text, { sortKey: timelines.get(feed)?.entry(seq)?.sortKey ?? 0 });
    });
    return { parts, rules, entries };
  }
}

function effectOn(ids: Ranges, effect: Omit<RuleEffect, 'entries'>): RuleEffect[] {
  return ids.length > 0 ? [{ ...effect, entries: Object.fromEntries(seqsByFeed(ids)) }] : [];
}
