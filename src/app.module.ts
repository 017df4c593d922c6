import { type DynamicModule, Module } from '@nestjs/common';
import { AccountsModule } from './accounts/accounts.module.js';
import { CommentsModule } from './comments/comments.module.js';
import { FeedsModule } from './feeds/feeds.module.js';
import { FoundationsModule, type Resources } from './foundations.module.js';
import { FullTextModule } from './full-text/full-text.module.js';
import { GreaderModule } from './greader/greader.module.js';
import { OperationsModule } from './operations/operations.module.js';
import { PrivacyModule } from './privacy/privacy.module.js';
import { ReadingModule } from './reading/reading.module.js';
import { ScrapingModule } from './scraping/scraping.module.js';
import { SearchModule } from './search/search.module.js';

@Module({
  imports: [
    AccountsModule,
    FeedsModule,
    ScrapingModule,
    SearchModule,
    ReadingModule,
    CommentsModule,
    FullTextModule,
    GreaderModule,
    PrivacyModule,
    OperationsModule,
  ],
})
export class AppModule {
  static with(resources: Resources): DynamicModule {
    return { module: AppModule, imports: [FoundationsModule.with(resources)] };
  }
}
