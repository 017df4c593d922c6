import { type ExecutionContext, Injectable } from '@nestjs/common';
import { AuthGuard } from '@nestjs/passport';
import type { FastifyRequest } from 'fastify';
import { ValidationPipe } from '../../../platform/http/server/validation.pipe.js';
import { givenCredentials } from '../account/account.contract.js';

/** Checks the body's username and password, and leaves the matching `StoredPassword` in `request.user`. */
@Injectable()
export class PasswordGuard extends AuthGuard('local') {
  override async canActivate(context: ExecutionContext): Promise<boolean> {
    // Guards run before pipes, and passport would take any value, from the query string too.
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    request.body = await new ValidationPipe().transform(request.body, { type: 'body', schema: givenCredentials });
    await super.canActivate(context);
    return true;
  }
}
