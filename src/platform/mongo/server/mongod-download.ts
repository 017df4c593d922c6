import { DryMongoBinary } from 'mongodb-memory-server-core/lib/util/DryMongoBinary.js';
import { MongoBinaryDownload } from 'mongodb-memory-server-core/lib/util/MongoBinaryDownload.js';

/** Downloads MongoDB's own build for this system into `folder`, and returns the path of its mongod. */
export async function downloadMongod(folder: string, report: (line: string) => void): Promise<string> {
  const options = await DryMongoBinary.generateOptions();
  const download = new MongoBinaryDownload({ ...options, downloadDir: folder, checkMD5: true });
  report(`Downloading MongoDB ${options.version}.`);

  // The library shows progress only on a terminal, and writes it to standard output.
  let shown = 0;
  download.printDownloadProgress = (chunk) => {
    const progress = download.dlProgress;
    progress.current += chunk.length;
    const percent = Math.floor((progress.current / progress.length) * 10) * 10;
    if (percent <= shown) return;
    shown = percent;
    report(`Downloading MongoDB: ${percent}% of ${progress.totalMb} MB`);
  };
  return download.getMongodPath();
}
