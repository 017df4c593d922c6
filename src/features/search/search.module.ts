import { Module } from '@nestjs/common';
import { SearchIndex } from './search.projection.js';
import { SearchFeedsHandler } from './search.queries.js';

@Module({ providers: [SearchIndex, SearchFeedsHandler] })
export class SearchModule {}
