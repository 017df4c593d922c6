import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { PassportModule } from '@nestjs/passport';
import { handlersIn } from '../../platform/primitives/providers.js';
import { AccessGuard } from './authentication/access.guard.js';
import { AccountDirectory } from './account/account-directory.js';
import * as accountCommands from './sign-up/sign-up.commands.js';
import { AccountsModel } from './account/account.projection.js';
import * as queries from './account/account.queries.js';
import { AccountsController } from './accounts.controller.js';
import * as appLoginCommands from './logins/app-login.commands.js';
import { BearerStrategy, PasswordStrategy } from './authentication/strategies.js';
import * as tokenCommands from './logins/login.commands.js';

@Module({
  imports: [PassportModule.register({ session: false })],
  controllers: [AccountsController],
  providers: [
    AccountsModel,
    AccountDirectory,
    BearerStrategy,
    PasswordStrategy,
    { provide: APP_GUARD, useClass: AccessGuard },
    ...handlersIn(accountCommands, tokenCommands, appLoginCommands, queries),
  ],
})
export class AccountsModule {}
