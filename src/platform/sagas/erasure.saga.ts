import { Injectable } from '@nestjs/common';
import { Command, CommandHandler, type ICommand, type ICommandHandler } from '@nestjs/cqrs';
import pLimit from 'p-limit';
import { Erasures } from '../event-log/aggregates/erasures.js';
import { EventCodec } from '../event-log/event-codec.js';
import type { Erasure } from '../event-log/event.js';
import { LogSaga } from './log-saga.js';

export class EraseStreams extends Command<void> {
  constructor(readonly streams: string[]) {
    super();
  }
}

@CommandHandler(EraseStreams)
export class EraseStreamsHandler implements ICommandHandler<EraseStreams> {
  constructor(private readonly erasures: Erasures) {}

  async execute({ streams }: EraseStreams): Promise<void> {
    await pLimit(64).map(streams, (stream) => this.erasures.complete(stream));
  }
}

/** Takes out of the log the streams that any `Erasure` event names. */
@Injectable()
export class ErasureSaga extends LogSaga<Erasure> {
  readonly name = 'erasure';
  readonly types: string[];

  constructor({ kinds }: EventCodec) {
    super();
    this.types = Object.keys(kinds).filter((type) => kinds[type]?.erases);
  }

  protected commandsFor(erasures: Erasure[]): ICommand[] {
    return [new EraseStreams(erasures.flatMap(({ data }) => data.streams))];
  }
}
