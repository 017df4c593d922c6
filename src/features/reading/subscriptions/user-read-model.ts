import type { mongo } from 'mongoose';
import type { AccountErased } from '../../accounts/account/account.events.js';
import type { Event, Recorded } from '../../../platform/event-log/event.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';

export interface UserDoc {
  /** `USER:NUMBER`. */
  _id: string;
  user: string;
}

/** A read model of documents keyed by a user and a number. A user's are loaded together, and erased with the account. */
export abstract class UserReadModel<
  D extends UserDoc,
  E extends Event<string, { user: string }>,
> extends CachedReadModel<D, E | AccountErased> {
  protected abstract numbersOf(event: E): number[];

  protected abstract evolveOwn(
    doc: D | undefined,
    event: Recorded<E>,
    number: number,
  ): Omit<D, keyof UserDoc> | undefined;

  async allOf(user: string): Promise<D[]> {
    return [...(await this.group(user)).values()];
  }

  one(user: string, number: number): Promise<D | undefined> {
    return this.find(`${user}:${number}`);
  }

  protected idsOf(event: Recorded<E | AccountErased>): string[] {
    return event.type === 'AccountErased'
      ? []
      : this.numbersOf(event as E).map((number) => `${event.data.user}:${number}`);
  }

  protected evolve(doc: D | undefined, event: Recorded<E | AccountErased>, _id: string): D | undefined {
    const { user } = event.data;
    const own = this.evolveOwn(doc, event as Recorded<E>, Number(_id.slice(user.length + 1)));
    return own && (Object.assign(own, { _id, user }) as D);
  }

  protected override removes({ type, data }: Recorded<E | AccountErased>): mongo.Document | undefined {
    return type === 'AccountErased' ? { user: data.user } : undefined;
  }

  protected override keyOf(id: string): string {
    return id.slice(0, id.indexOf(':'));
  }

  protected override filterOf(users: string[]): mongo.Document {
    return { user: { $in: users } };
  }
}
