import { randomInt } from 'node:crypto';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Caller } from '../../../platform/http/access.js';
import { createCategory, deleteCategory, renameCategory } from '../reader/subscription.decisions.js';
import { Readers } from '../reader/readers.js';

/** Fits a signed 32-bit integer, which is what some clients keep an id in. */
export function randomCategoryId(): number {
  return randomInt(1, 2 ** 30);
}

/** Gives the new category's id. */
export class CreateCategory extends Command<number> {
  constructor(
    readonly caller: Caller,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(CreateCategory)
export class CreateCategoryHandler implements ICommandHandler<CreateCategory> {
  constructor(private readonly readers: Readers) {}

  async execute({ caller, name }: CreateCategory): Promise<number> {
    const id = randomCategoryId();
    const { result } = await this.readers.decide(caller, (reader, user) => createCategory(reader, { user, id, name }));
    return result;
  }
}

export class RenameCategory extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly category: number,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(RenameCategory)
export class RenameCategoryHandler implements ICommandHandler<RenameCategory> {
  constructor(private readonly readers: Readers) {}

  async execute({ caller, category, name }: RenameCategory): Promise<void> {
    await this.readers.decide(caller, (reader, user) => renameCategory(reader, { user, category, name }));
  }
}

export class DeleteCategory extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly category: number,
  ) {
    super();
  }
}

@CommandHandler(DeleteCategory)
export class DeleteCategoryHandler implements ICommandHandler<DeleteCategory> {
  constructor(private readonly readers: Readers) {}

  async execute({ caller, category }: DeleteCategory): Promise<void> {
    await this.readers.decide(caller, (reader, user) => deleteCategory(reader, { user, category }));
  }
}
