import { type DynamicModule, Module } from '@nestjs/common';
import { AccountsModule } from './features/accounts/accounts.module.js';
import { CommentsModule } from './features/comments/comments.module.js';
import { CrawlingModule } from './features/crawling/crawling.module.js';
import { FeedRouteModule } from './features/feed-route/feed-route.module.js';
import { FeedsModule } from './features/feeds/feeds.module.js';
import { WebSubModule } from './features/websub/websub.module.js';
import { FirecrawlModule } from './features/firecrawl/firecrawl.module.js';
import { PlatformModule, type Resources } from './platform.module.js';
import { FullTextModule } from './features/full-text/full-text.module.js';
import { GreaderModule } from './features/greader/greader.module.js';
import { OperationsModule } from './features/operations/operations.module.js';
import { PrivacyModule } from './features/privacy/privacy.module.js';
import { QuotasModule } from './features/quotas/quotas.module.js';
import { ReadingModule } from './features/reading/reading.module.js';
import { RulesModule } from './features/rules/rules.module.js';
import { ScrapingModule } from './features/scraping/scraping.module.js';
import { SearchModule } from './features/search/search.module.js';
import { RetentionModule } from './features/retention/retention.module.js';
import { WebPagesModule } from './features/web-pages/web-pages.module.js';
import { MediaModule } from './features/media/media.module.js';
import { SharingModule } from './features/sharing/sharing.module.js';
import { ImportsModule } from './features/imports/imports.module.js';

@Module({
  imports: [
    AccountsModule,
    FeedsModule,
    WebSubModule,
    ScrapingModule,
    CrawlingModule,
    FirecrawlModule,
    SearchModule,
    ReadingModule,
    RulesModule,
    CommentsModule,
    FeedRouteModule,
    FullTextModule,
    GreaderModule,
    SharingModule,
    ImportsModule,
    QuotasModule,
    PrivacyModule,
    RetentionModule,
    MediaModule,
    OperationsModule,
    WebPagesModule,
  ],
})
export class AppModule {
  static with(resources: Resources): DynamicModule {
    return { module: AppModule, imports: [PlatformModule.with(resources)] };
  }
}
