import { Body, Controller } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { By, type Caller } from '../../platform/http/access.js';
import { Route } from '../../platform/http/route.js';
import { Invalid } from '../../platform/primitives/problems.js';
import { CountLabelledArrivals, GetLatestArrivals } from '../reading/entries/arrival.queries.js';
import { DeleteLabel, RenameLabel } from '../reading/labels/label.commands.js';
import { labelName } from '../reading/labels/label.contract.js';
import { ListLabels } from '../reading/labels/label.queries.js';
import { DeleteCategory, RenameCategory } from '../reading/sources/category.commands.js';
import { ListCategories } from '../reading/counts/unread.queries.js';
import {
  disableTagForm,
  type RenameTagForm,
  renameTagForm,
  type TagList,
  tagListSchema,
  type UnreadCount,
  unreadCountSchema,
} from './greader.contract.js';
import { feedId, labelId, READING_LIST, stateId } from './names.js';
import { FormRoute, OK, ReaderApi } from './reader-route.js';
import { Streams } from './streams.js';

/**
 * Apps do not tell the server of empty folders, so renaming or deleting an unknown name succeeds. Where a folder and a label
 * share a name, those calls mean the folder: many apps know no labels, and deleting one can lose entries.
 */
@ReaderApi
@Controller('reader/api/0')
export class TagsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly streams: Streams,
  ) {}

  @Route('GET /tag/list', { summary: 'List categories and labels', returns: tagListSchema })
  async list(@By() caller: Caller): Promise<TagList> {
    const names = (await this.queries.execute(new ListCategories(caller.actor))).map(({ name }) => name).sort();
    const folders = names.map((label) => ({ id: labelId(label), label, type: 'folder' as const }));
    const labels = await this.queries.execute(new ListLabels(caller.actor));
    const tags = labels.map(({ name }) => ({ id: labelId(name), label: name, type: 'tag' as const }));
    return { tags: [{ id: stateId('starred') }, ...folders, ...tags] };
  }

  @Route('GET /unread-count', { summary: 'Count unread items in each stream', returns: unreadCountSchema })
  async unreadCount(@By() { actor }: Caller): Promise<UnreadCount> {
    const categories = await this.queries.execute(new ListCategories(actor));
    const folders = new Map<number | null, string>(categories.map(({ id, name }) => [id, labelId(name)]));
    const latest = await this.queries.execute(new GetLatestArrivals(actor));
    const none = { count: 0, newest: 0 };
    const streams = new Map([READING_LIST, ...folders.values()].map((id) => [id, none]));
    const add = (stream: string, unread: number, arrival = 0): void => {
      const { count, newest } = streams.get(stream) ?? none;
      streams.set(stream, { count: count + unread, newest: Math.max(newest, arrival) });
    };
    for (const { id, category, unread } of await this.streams.sources(actor))
      for (const stream of [READING_LIST, folders.get(category), feedId(id)])
        if (stream) add(stream, unread, latest.get(id));
    // A folder of the same name has already counted its own labelled entries.
    for (const { label, category, unread, newest } of await this.queries.execute(new CountLabelledArrivals(actor)))
      if (folders.get(category) !== labelId(label)) add(labelId(label), unread, newest);
    return {
      max: streams.get(READING_LIST)?.count ?? 0,
      unreadcounts: [...streams].map(([id, { count, newest }]) => ({
        id,
        count,
        newestItemTimestampUsec: `${newest}`,
      })),
    };
  }

  @FormRoute('/rename-tag', { summary: 'Rename a category or a label', refusals: { 409: 'The name is taken.' } })
  async rename(@By() caller: Caller, @Body({ schema: renameTagForm }) { s, dest }: RenameTagForm): Promise<string> {
    if (!dest) throw new Invalid('dest: must be user/-/label/NAME');
    const category = await this.streams.categoryOf(caller.actor, s);
    const label = await this.streams.labelOf(caller.actor, s);
    if (category) await this.commands.execute(new RenameCategory(caller, category, dest));
    else if (label) await this.commands.execute(new RenameLabel(caller, label, newLabelName(dest)));
    return OK;
  }

  @FormRoute('/disable-tag', { summary: 'Delete a category or a label; sources stay' })
  async disable(@By() caller: Caller, @Body({ schema: disableTagForm }) { s }: { s: string[] }): Promise<string> {
    for (const tag of s) {
      const category = await this.streams.categoryOf(caller.actor, tag);
      const label = await this.streams.labelOf(caller.actor, tag);
      if (category) await this.commands.execute(new DeleteCategory(caller, category));
      else if (label) await this.commands.execute(new DeleteLabel(caller, label));
    }
    return OK;
  }
}

/** A label's name has stricter limits than a category's. */
function newLabelName(dest: string): string {
  const { data, error } = labelName.safeParse(dest);
  if (error) throw new Invalid(`dest: a label's name ${error.issues[0]?.message}`);
  return data;
}
