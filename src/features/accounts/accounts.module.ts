import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { PassportModule } from '@nestjs/passport';
import { handlersIn } from '../../platform/primitives/providers.js';
import { AccessGuard } from './access.guard.js';
import { AccountDirectory } from './account-directory.js';
import * as accountCommands from './account.commands.js';
import { AccountsModel } from './account.projection.js';
import * as queries from './account.queries.js';
import { AccountsController } from './accounts.controller.js';
import * as appLoginCommands from './app-login.commands.js';
import { BearerStrategy, PasswordStrategy } from './strategies.js';
import * as tokenCommands from './token.commands.js';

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
