import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { PassportStrategy } from '@nestjs/passport';
import type { FastifyRequest } from 'fastify';
import bearer from 'passport-http-bearer';
import local from 'passport-local';
import type { Principal } from '../../../platform/http/access.js';
import type { StoredPassword } from '../account/account-directory.js';
import { GetPrincipal, VerifyPassword } from './authentication.queries.js';

@Injectable()
export class BearerStrategy extends PassportStrategy(bearer.Strategy) {
  constructor(private readonly queries: QueryBus) {
    super();
  }

  validate(token: string): Promise<Principal | undefined> {
    return this.queries.execute(new GetPrincipal(token));
  }
}

@Injectable()
export class PasswordStrategy extends PassportStrategy(local.Strategy) {
  constructor(private readonly queries: QueryBus) {
    super({ passReqToCallback: true });
  }

  validate(request: FastifyRequest, username: string, password: string): Promise<StoredPassword> {
    return this.queries.execute(new VerifyPassword(username, password, request.ip));
  }
}
