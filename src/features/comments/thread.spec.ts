import { given } from '../../../test/support/given.js';
import { NotFound } from '../../platform/primitives/problems.js';
import { postComment, threadAggregate } from './thread.js';

const first = postComment([], { entry: 7, text: 'first', parent: null });

it('numbers comments from 1, and ties a reply to its parent', () => {
  expect(postComment(given(threadAggregate, ...first), { entry: 7, text: 'reply', parent: 1 })).toEqual([
    { type: 'CommentPosted', data: { entry: 7, id: 2, text: 'reply', parent: { id: 1, text: 'first' } } },
  ]);
});

it('refuses a reply to a comment that is not there', () => {
  expect(() => postComment(given(threadAggregate, ...first), { entry: 7, text: 'reply', parent: 2 })).toThrow(NotFound);
});

it('takes 50,000 comments, and no more', () => {
  const postOn = (count: number) => postComment(Array(count).fill('text'), { entry: 7, text: 'last', parent: null });
  expect(postOn(49_999)).toHaveLength(1);
  expect(() => postOn(50_000)).toThrow(/at most 50000/);
});

it('counts no erased comment towards that limit, and gives no id twice', () => {
  const postWith = (erased: number) =>
    postComment(Array(50_002).fill('text'), { entry: 7, text: 'last', parent: null, erased });
  expect(postWith(3)).toMatchObject([{ data: { id: 50_003 } }]);
  expect(() => postWith(2)).toThrow(/at most 50000/);
});
