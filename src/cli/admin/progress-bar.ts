const WIDTH = 30;

/** Shows progress on standard error: a bar on a terminal, and otherwise a line for each tenth. */
export class ProgressBar {
  private tenths = -1;

  show(label: string, share: number): void {
    const { stderr } = process;
    const line = `[${'#'.repeat(Math.floor(share * WIDTH)).padEnd(WIDTH, '.')}] ${Math.floor(share * 100)}% ${label}`;
    const tenths = Math.floor(share * 10);
    if (stderr.isTTY) stderr.write(`\r${line.slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
    else if (tenths > this.tenths) stderr.write(`${line}\n`);
    this.tenths = tenths;
  }

  close(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
