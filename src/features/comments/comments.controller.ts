import { Body, Controller, Param } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { By, type Caller } from '../../platform/http/access.js';
import { positiveInt } from '../../platform/http/fields.js';
import { Route } from '../../platform/http/route.js';
import { EraseComment, PostComment } from './comment.commands.js';
import { type Comment, commentSchema, type NewComment, newCommentBody } from './comment.contract.js';
import { parseEntryId } from '../reading/entries/entry.contract.js';
import { OVER_QUOTA } from '../accounts/account/storage.contract.js';

@ApiTags('Comments')
@Controller()
export class CommentsController {
  constructor(private readonly commands: CommandBus) {}

  @Route('POST /comment', {
    summary: 'Comment on an entry, or reply to a comment',
    status: 201,
    returns: commentSchema,
    refusals: { 404: 'No such entry or parent.', 409: 'The entry has too many comments.', ...OVER_QUOTA },
  })
  post(@By() caller: Caller, @Body({ schema: newCommentBody }) comment: NewComment): Promise<Comment> {
    return this.commands.execute(new PostComment(caller, comment));
  }

  @Route('DELETE /feed/:entryId/comments/:id', {
    summary: 'Erase your comment; its replies stay',
    refusals: { 404: 'No such comment of yours.' },
  })
  erase(
    @By() caller: Caller,
    @Param('entryId') entry: string,
    @Param('id', { schema: positiveInt }) id: number,
  ): Promise<void> {
    return this.commands.execute(new EraseComment(caller, parseEntryId(entry), id));
  }
}
