import { Module } from '@nestjs/common';
import { FirecrawlCrawlController } from './crawl.controller.js';
import { FirecrawlScrapeController } from './scrape.controller.js';

@Module({ controllers: [FirecrawlScrapeController, FirecrawlCrawlController] })
export class FirecrawlModule {}
