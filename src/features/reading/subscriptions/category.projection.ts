import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { CategoryEvent } from '../reader/reader.events.js';
import { type UserDoc, UserReadModel } from './user-read-model.js';

export interface CategoryDoc extends UserDoc {
  category: number;
  name: string;
}

@Injectable()
export class CategoriesModel extends UserReadModel<CategoryDoc, CategoryEvent> {
  readonly name = 'categories';
  readonly types = ['CategoryCreated', 'CategoryRenamed', 'CategoryDeleted', 'AccountErased'] as const;
  protected readonly cacheBytes = 8 * 1024 * 1024;
  protected readonly schema = new Schema<CategoryDoc>({
    _id: String,
    user: { type: String, index: true },
    category: Number,
    name: String,
  });

  /** By id. A source's `category` may be looked up as it is, null included. */
  async namesOf(user: string): Promise<Map<number | null, string>> {
    return new Map((await this.allOf(user)).map(({ category, name }) => [category, name]));
  }

  protected numbersOf({ data }: CategoryEvent): number[] {
    return [data.category];
  }

  protected evolveOwn(
    _: CategoryDoc | undefined,
    { type, data }: CategoryEvent,
  ): Omit<CategoryDoc, keyof UserDoc> | undefined {
    return type === 'CategoryDeleted' ? undefined : { category: data.category, name: data.name };
  }

  protected sizeOf({ name }: CategoryDoc): number {
    return 200 + name.length;
  }
}
