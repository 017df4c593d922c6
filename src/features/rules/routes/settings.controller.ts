import { Body, Controller } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { By, type Caller } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { ChangeUserSettings } from '../definitions/rule.commands.js';
import { settingsBody, settingsSchema } from '../definitions/rule.contract.js';
import type { UserSettings } from '../definitions/rule.events.js';
import { GetUserSettings } from '../definitions/rule.queries.js';

@ApiTags('Rules')
@Controller()
export class SettingsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route('GET /user/settings', { summary: 'Get your settings', returns: settingsSchema })
  get(@By() caller: Caller): Promise<UserSettings> {
    return this.queries.execute(new GetUserSettings(caller.actor));
  }

  @Route('PUT /user/settings', { summary: 'Change your settings', returns: settingsSchema })
  change(@By() caller: Caller, @Body({ schema: settingsBody }) changes: Partial<UserSettings>): Promise<UserSettings> {
    return this.commands.execute(new ChangeUserSettings(caller, changes));
  }
}
