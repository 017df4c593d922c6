import type { VNode } from 'preact';
import { Button } from '../../shared/ui/button.js';
import { drawerOpen, hasRoomForSidebar } from './screen.js';

export function DrawerButton(): VNode | null {
  return hasRoomForSidebar.value ? null : <Button icon="menu" label="Menu" onClick={() => (drawerOpen.value = true)} />;
}
