/** The XML namespace of Feedlog's own OPML attributes, which other readers ignore. */
export const NAMESPACE = 'urn:feedlog:opml';
