import { type DynamicModule, Module } from '@nestjs/common';
import { AccountsModule } from './accounts/accounts.module.js';
import { FoundationsModule, type Resources } from './foundations.module.js';
import { OperationsModule } from './operations/operations.module.js';

@Module({
  imports: [AccountsModule, OperationsModule],
})
export class AppModule {
  static with(resources: Resources): DynamicModule {
    return { module: AppModule, imports: [FoundationsModule.with(resources)] };
  }
}
