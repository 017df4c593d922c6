import { Module } from '@nestjs/common';
import { MediaFetcher } from './media-fetcher.js';
import { MediaKeys } from './media-keys.js';
import { MediaController } from './media.controller.js';

@Module({ controllers: [MediaController], providers: [MediaKeys, MediaFetcher] })
export class MediaModule {}
