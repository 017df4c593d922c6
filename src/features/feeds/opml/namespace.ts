/** Of the attributes that carry what OPML has no place for. Other readers pass over them. */
export const NAMESPACE = 'urn:feedlog:opml';
