/**
 * Listens in the capture phase, and keeps the second click of a double click from any button. By then the first click
 * may have put another button under the pointer, such as Enable in place of Disable.
 */
export function ignoreSecondClick(click: MouseEvent): void {
  if (click.detail < 2 || !(click.target as Element).closest('button')) return;
  click.preventDefault();
  click.stopPropagation();
}
