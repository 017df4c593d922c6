import { setImmediate as tick } from 'node:timers/promises';
import type { Recorded } from '../../../platform/event-log/event.js';
import { ForgetPolls, UpdateSubscribers } from '../../feeds/polling/poll.commands.js';
import { PollingSaga } from './polling.saga.js';
import { ConfirmSources } from './source-confirmation.commands.js';

it('forgets an erased user only after the subscriptions in the same batch are written', async () => {
  const done: unknown[] = [];
  const execute = async (command: unknown) => {
    if (command instanceof UpdateSubscribers) await tick();
    done.push(command);
  };
  const saga = Object.assign(new PollingSaga(), { commands: { execute }, tail: { reached: () => true } } as object);
  const source = { user: 'u1', feed: 1, url: 'https://a.test/' };
  await saga.apply([
    { stream: 'reader-u1', position: 1, type: 'SourceAdded', data: source },
    { stream: 'erasures', position: 2, type: 'AccountErased', data: { user: 'u1' } },
  ] as Recorded[]);
  expect(done).toEqual([
    expect.any(ConfirmSources),
    new UpdateSubscribers([{ ...source, subscribed: true }]),
    new ForgetPolls(['u1'], []),
  ]);
});
