import { Module } from '@nestjs/common';
import { handlersIn } from '../../platform/primitives/providers.js';
import { ArchiveImporter } from './applying/archive-importer.js';
import { RuleImporter } from './applying/rule-importer.js';
import { SourceImporter } from './applying/source-importer.js';
import * as commands from './import.commands.js';
import * as queries from './import.queries.js';
import { ImportsController } from './imports.controller.js';
import { ImportRunner } from './runs/import-runner.js';

@Module({
  controllers: [ImportsController],
  providers: [ImportRunner, ArchiveImporter, SourceImporter, RuleImporter, ...handlersIn(commands, queries)],
})
export class ImportsModule {}
