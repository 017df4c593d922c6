import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { type FormerNames, noteRename } from '../../../platform/primitives/former-names.js';
import { CATEGORY_TYPES, type CategoryEvent } from '../reader/reader.events.js';
import { type UserDoc, UserReadModel } from './user-read-model.js';

export interface CategoryDoc extends UserDoc {
  category: number;
  name: string;
  formerNames: FormerNames;
}

@Injectable()
export class CategoriesModel extends UserReadModel<CategoryDoc, CategoryEvent> {
  readonly name = 'categories';
  override readonly version = 2;
  override readonly oldestReadableVersion = 2;
  readonly types = [...CATEGORY_TYPES, 'AccountErased'] as const;
  protected readonly cacheBytes = 8 * 1024 * 1024;
  protected readonly schema = new Schema<CategoryDoc>({
    _id: String,
    user: { type: String, index: true },
    category: Number,
    name: String,
    formerNames: Object,
  });

  /** By id. A source's `category` may be looked up as it is, null included. */
  async namesOf(user: string): Promise<Map<number | null, string>> {
    return new Map((await this.allOf(user)).map(({ category, name }) => [category, name]));
  }

  protected numbersOf({ data }: CategoryEvent): number[] {
    return [data.category];
  }

  protected evolveOwn(
    doc: CategoryDoc | undefined,
    { type, data, position }: Recorded<CategoryEvent>,
  ): Omit<CategoryDoc, keyof UserDoc> | undefined {
    if (type === 'CategoryDeleted') return undefined;
    const formerNames = doc ? noteRename(doc.formerNames, doc.name, data.name, position) : [];
    return { category: data.category, name: data.name, formerNames };
  }

  protected sizeOf({ name }: CategoryDoc): number {
    return 200 + name.length;
  }
}
