import { Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import pLimit from 'p-limit';
import { PostComment } from '../../comments/comment.commands.js';
import { newCommentBody } from '../../comments/comment.contract.js';
import { ExportComments } from '../../comments/comment.queries.js';
import { labelName, MAX_LABELS } from '../../reading/labels/label.contract.js';
import { ListLabels } from '../../reading/labels/label.queries.js';
import { type ImportedSources, MOVED, REPEATED, SUBSCRIBED } from '../../reading/sources/opml.commands.js';
import type { ImportResult, Source } from '../../reading/subscriptions/subscription.contract.js';
import {
  type Archive,
  type ArchivedEntry,
  type ArchivedFeed,
  type ArchivedRule,
  counted,
  keyOf,
  type Skipped,
} from '../archive/archive.js';
import { patiently } from '../archive/patiently.js';
import type { Run } from '../runs/run.js';
import type { Caller } from '../../../platform/http/access.js';
import { EntryImporter } from './entry-importer.js';
import { groupBy } from './match-entries.js';
import { RuleImporter } from './rule-importer.js';
import { SourceImporter } from './source-importer.js';
import { orSkip, validated } from './steps.js';

const FEEDS_AT_ONCE = 8;

type Subscribed = Map<string, { feed: ArchivedFeed; source: Source; isNew: boolean }>;

/** Brings an archive into an account. Every step adds only what is missing, so an import can be run again. */
@Injectable()
export class ArchiveImporter {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly sources: SourceImporter,
    private readonly rules: RuleImporter,
  ) {}

  /** For `POST /opml`, which fetches nothing, and leaves a source that the user has already as it is. */
  async addSources(caller: Caller, archive: Archive): Promise<ImportResult> {
    const skipped = [...archive.skipped];
    const importing = { caller, skip: (each: Skipped) => void skipped.push(each) };
    const imported = await this.sources.subscribe(importing, archive);
    const isNew = (key = ''): boolean => imported.sources.get(key)?.isNew ?? false;
    const rules = archive.rules.filter(({ feed }) => isNew(feed));
    const feeds = archive.feeds.filter((feed) => isNew(keyOf(feed)) && Object.keys(feed.settings ?? {}).length > 0);
    await this.rules.create(importing, rules, imported.sources);
    if (feeds.length > 0)
      for (const { feed, source } of (await this.subscribed(caller.actor, feeds, imported)).values())
        await this.sources.configure(importing, feed, source);
    return { added: imported.added, skipped: [...skipped, ...imported.skipped] };
  }

  async addAll(run: Run, archive: Archive): Promise<void> {
    for (const skipped of archive.skipped) run.skip(skipped);
    run.show('fetching', 0, archive.feeds.length);
    const imported = await patiently(() => this.sources.subscribe(run, archive), run.signal);
    for (const skipped of imported.skipped)
      if (![SUBSCRIBED, MOVED, REPEATED].includes(skipped.reason)) run.skip(skipped);
    const subscribed = await this.subscribed(run.caller.actor, archive.feeds, imported);
    run.figures.sources = new Set([...subscribed.values()].map(({ source }) => source.id)).size;
    // Rules for old entries come before the fetch, so that what they mute is never unread. Others must not act on those.
    const isEarly = ({ appliesToOldEntries = false }: ArchivedRule): boolean => appliesToOldEntries;
    await this.rules.create(run, archive.rules.filter(isEarly), imported.sources);
    await this.checkLabels(run, archive.entries);
    const ids = await this.addEntries(run, archive.entries, subscribed);
    run.show('finishing', 0, 1);
    await this.addComments(run, archive.entries, ids);
    await this.rules.create(
      run,
      archive.rules.filter((rule) => !isEarly(rule)),
      imported.sources,
    );
    if (archive.duplicatesArriveRead) await this.rules.markDuplicatesRead(run);
  }

  /** A pending source may have been replaced since, so its address is the second way to find it. */
  private async subscribed(user: string, feeds: ArchivedFeed[], imported: ImportedSources): Promise<Subscribed> {
    const sources = await this.sources.sourcesOf(user);
    const byId = new Map([...sources.values()].map((source) => [source.id, source]));
    const subscribed: Subscribed = new Map();
    for (const feed of feeds) {
      const key = keyOf(feed);
      const { source: id = '', isNew = false } = imported.sources.get(key) ?? {};
      const source = byId.get(id) ?? sources.get(key);
      if (source && !subscribed.has(key)) subscribed.set(key, { feed, source, isNew });
    }
    return subscribed;
  }

  private async addEntries(
    run: Run,
    all: ArchivedEntry[],
    subscribed: Subscribed,
  ): Promise<Map<ArchivedEntry, number>> {
    const entries = new EntryImporter(this.commands, this.queries, run);
    await entries.begin();
    const byFeed = groupBy(all, ({ feed }) => feed ?? '');
    // A file of stars lists no feeds, and the user may subscribe to some of them already.
    const work = new Map<string, { feed?: ArchivedFeed; source: Source; isNew?: boolean }>(subscribed);
    for (const [key, source] of await this.sources.sourcesOf(run.caller.actor))
      if (byFeed.has(key) && !work.has(key)) work.set(key, { source });
    let done = 0;
    await pLimit(FEEDS_AT_ONCE).map(work, async ([key, { feed, source, isNew }]) => {
      run.show('fetching', done, work.size);
      const theirs = byFeed.get(key) ?? [];
      // A source is paused only once it has the entries to mark.
      if (theirs.length > 0 || !feed?.settings?.paused)
        await entries.markSource(source, theirs, { readBefore: feed?.readBefore, isNew });
      if (feed) await this.sources.configure(run, feed, source);
      run.show('fetching', ++done, work.size);
    });
    for (const [key, theirs] of byFeed)
      if (!work.has(key)) entries.setAside(key, theirs, 'of a feed that has no source here');
    await entries.keepRest();
    return entries.ids;
  }

  /** Takes the labels that Feedlog cannot have off their entries, and reports them. */
  private async checkLabels(run: Run, entries: ArchivedEntry[]): Promise<void> {
    const labels = new Set((await this.queries.execute(new ListLabels(run.caller.actor))).map(({ name }) => name));
    const names = new Map<string, string>();
    for (const written of new Set(entries.flatMap((entry) => entry.labels))) {
      const { data: name, error } = labelName.safeParse(written);
      const why = error?.issues[0]?.message ?? `would be one more than the ${MAX_LABELS} of an account`;
      if (name !== undefined && (labels.has(name) || labels.size < MAX_LABELS)) {
        names.set(written, name);
        labels.add(name);
      } else run.skip({ url: '', reason: `The label "${written.slice(0, 100)}" is left out: it ${why}.` });
    }
    for (const entry of entries) entry.labels = entry.labels.flatMap((written) => names.get(written) ?? []);
  }

  /** They become private, since nothing uploaded may enter what other users read. */
  private async addComments(run: Run, entries: ArchivedEntry[], ids: Map<ArchivedEntry, number>): Promise<void> {
    const commented = entries.filter(({ comments }) => comments.length > 0);
    if (commented.length === 0) return;
    const known = new Set<string>();
    for await (const { feed, message } of await this.queries.execute(
      new ExportComments(run.caller.actor, run.caller.actor),
    ))
      known.add(`${feed} ${message}`);
    for (const entry of commented) {
      const [feed, url] = [ids.get(entry), entry.url ?? ''];
      const reason = `${counted(entry.comments.length, 'comment')} on an entry that is left out.`;
      if (!feed) run.skip({ url, reason });
      for (const message of feed ? entry.comments : []) {
        if (known.has(`${feed} ${message.trim()}`)) continue;
        known.add(`${feed} ${message.trim()}`);
        await orSkip(run, { url, what: 'A comment' }, () =>
          this.commands.execute(
            new PostComment(run.caller, validated(newCommentBody, { feed, message, private: true })),
          ),
        );
      }
    }
  }
}
