/** The XML namespace of Feedlog's own OPML attributes, which other readers ignore. */
export const NAMESPACE = 'urn:feedlog:opml';

/** The namespaces in which readers write a feed's settings, by their usual prefixes. */
export const NAMESPACES = {
  feedlog: NAMESPACE,
  miniflux: 'https://miniflux.app/opml',
  frss: 'https://freshrss.org/opml',
};
