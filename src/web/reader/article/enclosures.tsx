import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { formatBytes, formatCount } from '../../shared/format/numbers.js';
import type { Entry } from '../api/types.js';
import { readLocal, writeLocal } from '../state/local-storage.js';
import { proxied } from '../state/media.js';
import { queueImage } from '../text/image-queue.js';
import { NEW_TAB, webAddress } from '../text/links.js';

type Enclosure = Entry['enclosures'][number];

const POSITIONS_KEPT = 100;
/** For a file whose feed names no type. */
const EXTENSIONS = { audio: /\.(mp3|m4a|ogg|opus)$/i, video: /\.(mp4|webm)$/i, image: /\.(jpe?g|png|gif|webp|avif)$/i };

const positions = (): [string, number][] => readLocal('playback') ?? [];

/** Playback goes on where it stopped on this device. */
function Player({ kind, src, name }: { kind: 'audio' | 'video'; src: string; name: string }): VNode {
  const Element = kind as 'audio';
  const [hasFailed, setHasFailed] = useState(false);
  const resume = (player: HTMLMediaElement): void => {
    player.currentTime = positions().find(([other]) => other === name)?.[1] ?? 0;
  };
  const remember = ({ currentTime, ended }: HTMLMediaElement): void => {
    const others = positions().filter(([other]) => other !== name);
    writeLocal('playback', [...others.slice(-POSITIONS_KEPT), [name, ended ? 0 : Math.floor(currentTime)]]);
  };
  if (hasFailed) return <p class="callout warning">This file cannot be played here. Its link may work.</p>;
  return (
    <Element
      controls
      preload="none"
      src={src}
      onLoadedMetadata={({ currentTarget }) => resume(currentTarget)}
      onTimeUpdate={({ currentTarget }) => remember(currentTarget)}
      onError={() => setHasFailed(true)}
    />
  );
}

function Picture({ src }: { src: string }): VNode {
  const image = useRef<HTMLImageElement>(null);
  useLayoutEffect(() => {
    const leaving = new AbortController();
    if (image.current) queueImage(image.current, { src }, leaving.signal);
    return () => leaving.abort();
  }, [src]);
  return <img ref={image} alt="" />;
}

const withoutQuery = (url: string): string => url.split(/[?#]/)[0] ?? '';

function kindOf({ type, url }: Enclosure): string | undefined {
  const byExtension = Object.entries(EXTENSIONS).find(([, pattern]) => pattern.test(withoutQuery(url)))?.[0];
  return /^(audio|video|image)\//.exec(type ?? '')?.[1] ?? byExtension;
}

export function isPlayable(file: Enclosure): boolean {
  return ['audio', 'video'].includes(kindOf(file) ?? '');
}

function factsOf({ length, duration }: Enclosure): string {
  const minutes = duration && `${Math.max(1, Math.round(duration / 60))} min`;
  return [minutes, length && length > 1024 && formatBytes(length)].filter(Boolean).join(' · ');
}

/** `src` is the media proxy's address, and `name` is what the place of playback is kept under. */
function Attachment({ file, src, name }: { file: Enclosure; src?: string; name: string }): VNode {
  const kind = kindOf(file);
  return (
    <div class={`enclosure ${kind ?? ''}`}>
      {src && (kind === 'audio' || kind === 'video') && <Player kind={kind} src={src} name={name} />}
      {src && kind === 'image' && <Picture src={src} />}
      <p class="enclosure-facts muted small">
        <a href={file.url} {...NEW_TAB}>
          {withoutQuery(file.url).split('/').at(-1) || 'Attachment'}
        </a>
        <span>{factsOf(file)}</span>
      </p>
    </div>
  );
}

/** Players and links for the attached files, except those that the text already shows. */
export function Enclosures({ entry: { id, enclosures, content, imageUrl } }: { entry: Entry }): VNode {
  const files = enclosures.filter((file) => {
    // Feeds list an entry's picture once for each size.
    const isPicture = (kindOf(file) ?? 'image') === 'image' && withoutQuery(file.url) === withoutQuery(imageUrl ?? '');
    const isShown = isPicture || content?.includes(`src="${file.url}"`);
    return webAddress(file.url) && !isShown;
  });
  const urls = files.filter(kindOf).map(({ url }) => url);
  const { value: signed } = useLoaded(() => proxied(urls, id), urls);
  const show = (file: Enclosure): VNode => (
    <Attachment key={file.url} file={file} src={signed?.[file.url]} name={`${id}.${files.indexOf(file)}`} />
  );
  // Feeds list an episode once for each format and size.
  const others = files.filter(isPlayable).slice(1);
  return (
    <>
      {files.filter((file) => !others.includes(file)).map(show)}
      {others.length > 0 && (
        <details class="enclosure">
          <summary>{formatCount(others.length, 'more file')}</summary>
          {others.map(show)}
        </details>
      )}
    </>
  );
}
