import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { PassportModule } from '@nestjs/passport';
import { handlersIn } from '../../platform/primitives/providers.js';
import { AccountDirectory } from './account/account-directory.js';
import { AccountsModel } from './account/account.projection.js';
import * as accountQueries from './account/account.queries.js';
import * as storageCommands from './account/storage.commands.js';
import * as storageQueries from './account/storage.queries.js';
import * as keyCommands from './api-keys/api-key.commands.js';
import * as keyQueries from './api-keys/api-key.queries.js';
import { ApiKeysController } from './api-keys/api-keys.controller.js';
import { LastUse } from './api-keys/last-use.js';
import { AccessGuard } from './authentication/access.guard.js';
import * as authenticationQueries from './authentication/authentication.queries.js';
import { BearerStrategy, PasswordStrategy } from './authentication/strategies.js';
import * as appLoginCommands from './logins/app-login.commands.js';
import * as loginCommands from './logins/login.commands.js';
import { LoginsController } from './logins/logins.controller.js';
import { Registration } from './sign-up/registration.js';
import * as signUpCommands from './sign-up/sign-up.commands.js';
import { SignUpController } from './sign-up/sign-up.controller.js';
import * as activityQueries from './authentication/activity.queries.js';
import * as disablingCommands from './logins/disabling.commands.js';
import { SessionController } from './sessions/session.controller.js';
import * as sessionQueries from './sessions/session.queries.js';
import { IdentityProvider } from './sign-on/identity-provider.js';
import * as signOnCommands from './sign-on/sign-on.commands.js';
import { SignOnController } from './sign-on/sign-on.controller.js';

@Module({
  imports: [PassportModule.register({ session: false })],
  controllers: [SignUpController, LoginsController, ApiKeysController, SessionController, SignOnController],
  providers: [
    AccountsModel,
    AccountDirectory,
    Registration,
    IdentityProvider,
    LastUse,
    BearerStrategy,
    PasswordStrategy,
    { provide: APP_GUARD, useClass: AccessGuard },
    ...handlersIn(
      signUpCommands,
      loginCommands,
      appLoginCommands,
      keyCommands,
      storageCommands,
      disablingCommands,
      signOnCommands,
    ),
    ...handlersIn(accountQueries, authenticationQueries, keyQueries, storageQueries, activityQueries, sessionQueries),
  ],
})
export class AccountsModule {}
