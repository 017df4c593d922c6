import { Body, Controller, Header, Req } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiProduces } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { GetUsers } from '../accounts/account/account.queries.js';
import { LogInApp } from '../accounts/logins/app-login.commands.js';
import { By, type Caller, causeOf } from '../../platform/http/access.js';
import { Route } from '../../platform/http/route.js';
import { type LoginForm, loginForm, type UserInfo, userInfoSchema } from './greader.contract.js';
import { FormRoute, ReaderApi } from './reader-route.js';

@ReaderApi
@Controller()
export class SessionController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @FormRoute('/accounts/ClientLogin', {
    summary: 'Log an app in',
    description:
      'Answers the lines `SID=`, `LSID=` and `Auth=`. Later calls carry `Authorization: GoogleLogin auth=…`.',
    access: 'public',
    refusals: { 401: 'The username, the password or the API key is wrong.' },
  })
  @Header('cache-control', 'no-store')
  async logIn(@Req() request: FastifyRequest, @Body({ schema: loginForm }) form: LoginForm): Promise<string> {
    const token = await this.commands.execute(new LogInApp(causeOf(request), form.Email, form.Passwd, request.ip));
    return `SID=${token}\nLSID=${token}\nAuth=${token}\n`;
  }

  @Route('GET /reader/api/0/token', {
    summary: 'Get a value for `T`',
    description: 'Apps ask for one before they write. It is never checked: no cookie logs in, so no request is forged.',
    returns: z.string(),
  })
  @ApiProduces('text/plain')
  token(@By() caller: Caller): string {
    return caller.actor;
  }

  @Route('GET /reader/api/0/user-info', { summary: 'Who is logged in', returns: userInfoSchema })
  async userInfo(@By() { actor }: Caller): Promise<UserInfo> {
    const [user] = await this.queries.execute(new GetUsers([actor]));
    const name = user?.username ?? '';
    return { userId: actor, userName: name, userProfileId: actor, userEmail: name };
  }
}
