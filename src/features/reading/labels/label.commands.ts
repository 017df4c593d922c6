import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Caller } from '../../../platform/http/access.js';
import { deleteLabel, renameLabel } from '../reader/mark.decisions.js';
import { Readers } from '../reader/readers.js';

export class RenameLabel extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly label: string,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(RenameLabel)
export class RenameLabelHandler implements ICommandHandler<RenameLabel> {
  constructor(private readonly readers: Readers) {}

  async execute({ caller, label, name }: RenameLabel): Promise<void> {
    await this.readers.decide(caller, (reader, user) => renameLabel(reader, user, label, name));
  }
}

export class DeleteLabel extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly label: string,
  ) {
    super();
  }
}

@CommandHandler(DeleteLabel)
export class DeleteLabelHandler implements ICommandHandler<DeleteLabel> {
  constructor(private readonly readers: Readers) {}

  async execute({ caller, label }: DeleteLabel): Promise<void> {
    await this.readers.decide(caller, (reader, user) => deleteLabel(reader, user, label));
  }
}
