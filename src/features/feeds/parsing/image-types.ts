const IMAGE_EXTENSION = /^[^?#]*\.(jpe?g|png|gif|webp|avif|svg)(?:[?#]|$)/i;
const SUBTYPES: Partial<Record<string, string>> = { jpg: 'jpeg', svg: 'svg+xml' };

/** The media type that an address suggests, if it is that of an image. */
export function imageTypeOf(url: string): string | null {
  const extension = IMAGE_EXTENSION.exec(url)?.[1]?.toLowerCase();
  return extension ? `image/${SUBTYPES[extension] ?? extension}` : null;
}
