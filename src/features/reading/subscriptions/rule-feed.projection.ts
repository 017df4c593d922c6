import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { AccountErased } from '../../accounts/account/account.events.js';
import type { RulesStarted, RulesStopped, SourceRemoved } from '../reader/reader.events.js';
import { type UserDoc, UserReadModel } from './user-read-model.js';

type Handled = RulesStarted | RulesStopped | SourceRemoved;
type RuleFeed = UserDoc & { feed: number };

/** Each user with rules has a document with this number, which is no feed's. */
const HAS_RULES = 0;

/** Who has rules, and which feeds' new entries wait for them. */
@Injectable()
export class RuleFeedsModel extends UserReadModel<RuleFeed, Handled> {
  readonly name = 'rule-feeds';
  readonly types = ['RulesStarted', 'RulesStopped', 'SourceRemoved', 'AccountErased'] as const;
  protected readonly cacheBytes = 16 * 1024 * 1024;
  protected readonly schema = new Schema<RuleFeed>({
    _id: String,
    user: { type: String, index: true },
    feed: { type: Number, index: true },
  });

  async hasRules(user: string): Promise<boolean> {
    return (await this.group(user)).size > 0;
  }

  /** Those whose rules follow one of `feeds`, and those of `users` who have rules. */
  async usersOf(feeds: number[], users: string[]): Promise<string[]> {
    const filter: mongo.Document = {
      $or: [{ feed: { $in: feeds } }, { _id: { $in: users.map((user) => `${user}:${HAS_RULES}`) } }],
    };
    return (await this.model()).distinct('user', filter);
  }

  protected numbersOf({ type, data }: Handled): number[] {
    if (type === 'RulesStarted') return [HAS_RULES, ...Object.keys(data.heads).map(Number)];
    return type === 'SourceRemoved' ? [data.feed] : [];
  }

  protected override prefixOf({ type, data }: Handled | AccountErased): string | undefined {
    return type === 'RulesStopped' ? `${data.user}:` : undefined;
  }

  protected evolveOwn(_: RuleFeed | undefined, { type }: Handled, feed: number): { feed: number } | undefined {
    return type === 'RulesStarted' ? { feed } : undefined;
  }

  protected sizeOf(): number {
    return 200;
  }
}
