import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { NotFound } from '../../../platform/primitives/problems.js';
import type { FeedView } from '../feed/feed.contract.js';
import type { Icon } from './icon-finder.js';
import { IconKeys } from './icon-keys.js';
import { Icons } from './icons.js';

/** By feed: the path of its icon on this server. A feed that names an icon has one before it is fetched. */
export class GetIconPaths extends Query<Map<number, string>> {
  constructor(readonly feeds: Pick<FeedView, '_id' | 'details'>[]) {
    super();
  }
}

@QueryHandler(GetIconPaths)
export class GetIconPathsHandler implements IQueryHandler<GetIconPaths> {
  constructor(
    private readonly icons: Icons,
    private readonly keys: IconKeys,
  ) {}

  async execute({ feeds }: GetIconPaths): Promise<Map<number, string>> {
    const statuses = await this.icons.statusesOf(feeds.map(({ _id }) => _id));
    const withIcons = feeds.filter(
      ({ details }, index) => statuses[index] === 'found' || (statuses[index] === 'pending' && details?.iconUrl),
    );
    return new Map(withIcons.map(({ _id }) => [_id, `/icons/${this.keys.keyOf(_id)}`]));
  }
}

export class GetIcon extends Query<Icon> {
  constructor(readonly key: string) {
    super();
  }
}

@QueryHandler(GetIcon)
export class GetIconHandler implements IQueryHandler<GetIcon> {
  constructor(
    private readonly icons: Icons,
    private readonly keys: IconKeys,
  ) {}

  async execute({ key }: GetIcon): Promise<Icon> {
    const feed = this.keys.feedOf(key);
    const icon = feed && (await this.icons.get(feed));
    if (!icon) throw new NotFound('No such icon.');
    return icon;
  }
}
