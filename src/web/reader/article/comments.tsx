import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { Button } from '../../shared/ui/button.js';
import { confirmAction } from '../../shared/ui/dialog.js';
import { Checkbox, TextArea } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { Time } from '../../shared/ui/time.js';
import { Failure } from '../../shared/ui/when-loaded.js';
import { api, reachable } from '../api/client.js';
import type { Comment } from '../api/types.js';
import { focusSoon } from '../parts/focus-soon.js';
import { user } from '../session/session.js';

const MAX_INDENT = 4;

/** Each comment followed by its replies. A loop, because a chain of replies can be deeper than the call stack. */
function threaded(comments: Comment[]): { comment: Comment; depth: number }[] {
  const replies = new Map<number | null, Comment[]>();
  for (const comment of comments)
    if (!replies.get(comment.parent)?.push(comment)) replies.set(comment.parent, [comment]);
  const under = (parent: number | null, depth: number): { comment: Comment; depth: number }[] =>
    (replies.get(parent) ?? []).map((comment) => ({ comment, depth })).reverse();
  const ordered = [];
  for (let waiting = under(null, 0), next; (next = waiting.pop());) {
    ordered.push(next);
    waiting.push(...under(next.comment.id, next.depth + 1));
  }
  return ordered;
}

export function Comments({ entryId }: { entryId: string }): VNode {
  const section = useRef<HTMLElement>(null);
  const loaded = useLoaded((signal) => api.all<Comment>(`feed/${entryId}`, {}, signal), [entryId]);
  /** The comment that is being replied to, or null for a new one. */
  const [parent, setParent] = useState<Comment | null>();
  const comments = loaded.value ?? [];

  const finish = (): void => {
    setParent(undefined);
    section.current?.focus({ preventScroll: true });
  };
  const post = async (values: FormValues): Promise<void> => {
    const isPrivate = values.checked('private') || undefined;
    await api.post('comment', {
      feed: entryId,
      parent: parent?.id,
      message: values.text('message'),
      private: isPrivate,
    });
    finish();
    loaded.reload();
  };
  const erase = ({ id }: Comment): void =>
    confirmAction({
      title: 'Delete this comment?',
      text: 'It is erased for good. Replies to it stay.',
      verb: 'Delete',
      run: () => api.delete(`feed/${entryId}/comments/${id}`).then(loaded.reload),
    });
  const form = (
    <Form submit="Post" onSubmit={post} onCancel={finish}>
      <TextArea
        label={parent ? 'Your reply' : 'Your comment'}
        name="message"
        rows={3}
        dir="auto"
        required
        ref={focusSoon}
      />
      {!parent?.private && (
        <Checkbox
          label="Only I can see it"
          name="private"
          hint="Otherwise, all who read this feed on this server can."
        />
      )}
    </Form>
  );

  return (
    <section class="comments stack" aria-label="Comments" ref={section} tabIndex={-1}>
      {loaded.error !== undefined && reachable.value && <Failure error={loaded.error} retry={loaded.reload} />}
      {threaded(comments).map(({ comment, depth }) => (
        <div
          key={comment.id}
          class={depth ? 'comment reply' : 'comment'}
          style={{ '--depth': Math.min(depth, MAX_INDENT) }}
        >
          <p class="row small muted">
            <strong>{comment.author ?? 'Deleted'}</strong>
            <Time at={comment.createdAt} />
            {comment.private && <span class="badge">private</span>}
            {comment.author !== null && (
              <button type="button" class="link" onClick={() => setParent(comment)}>
                Reply
              </button>
            )}
            {comment.author === user.value?.username && (
              <button type="button" class="link" onClick={() => erase(comment)}>
                Delete
              </button>
            )}
          </p>
          <p class="keeps-lines" dir="auto">
            {comment.message}
          </p>
          {parent?.id === comment.id && form}
        </div>
      ))}
      {parent === null ? (
        form
      ) : (
        <div class="add-comment">
          <Button icon="comment" onClick={() => setParent(null)}>
            Add a comment or a note
          </Button>
        </div>
      )}
    </section>
  );
}
