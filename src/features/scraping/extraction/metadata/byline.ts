import { parseDate } from '../../../../platform/dates/dates.js';
import { singleSpaced } from '../../../../platform/html/characters.js';
import { findAll, type Page, type PageElement, rawText } from '../../../../platform/html/tree.js';
import { ARTICLE_TYPE, isThing, listOf, type StructuredData, type Thing, typesOf } from './structured-data.js';
import { plainLine } from './title.js';

const LONGEST_NAME = 100;
const AUTHOR_META = ['author', 'article:author', 'dc.creator', 'dcterms.creator', 'citation_author', 'byl'];
const DATE_META = [
  ...['article:published_time', 'datepublished', 'date', 'pubdate', 'publishdate', 'publish-date'],
  ...['dc.date', 'dc.date.issued', 'dcterms.date', 'dcterms.created', 'citation_publication_date'],
];

const articlesFirst = ({ things }: StructuredData): Thing[] => [
  ...things.filter((thing) => typesOf(thing).some((type) => ARTICLE_TYPE.test(type))),
  ...things,
];

/** The first usable value of the elements that match, leaving out comments and other pages' teasers. */
function fromMarkup(
  { root }: Page,
  matches: (element: PageElement) => boolean,
  read: (element: PageElement) => string | null,
): string | null {
  const isUnrelated = ({ tag, attributes }: PageElement): boolean =>
    tag === 'aside' || tag === 'nav' || /^comment|^related/.test(attributes.id ?? attributes.class ?? '');
  for (const element of findAll(root, (each) => isUnrelated(each) || matches(each))) {
    const value = isUnrelated(element) ? null : read(element);
    if (value !== null) return value;
  }
  return null;
}

function asName(text: string | undefined): string | null {
  const name = singleSpaced(text ?? '').replace(/^(?:(?:written|posted) )?by:? /i, '');
  return /\p{L}/u.test(name) && name.length <= LONGEST_NAME && !/^https?:|^@/.test(name) ? name : null;
}

function jsonLdAuthors(data: StructuredData): string | null {
  const authors = listOf(articlesFirst(data).find(({ author }) => author)?.author);
  const namesById = new Map(data.things.map((thing) => [thing['@id'] ?? '', thing.name]));
  const names = authors.map((author) =>
    isThing(author) ? (author.name ?? namesById.get(author['@id'] as string)) : author,
  );
  return [...new Set(names.flatMap((name) => asName(plainLine(name)) ?? []))].join(', ') || null;
}

export function findAuthor(page: Page, data: StructuredData): string | null {
  const isAuthor = ({ attributes: { rel, itemprop, class: classes = '' } }: PageElement): boolean =>
    rel === 'author' || itemprop === 'author' || /(?:^|[\s_-])author(?:[_-]*name)?(?:\s|$)/i.test(classes);
  const isName = ({ tag, attributes }: PageElement): boolean => attributes.itemprop === 'name' || tag === 'a';
  const nameIn = (element: PageElement): string | null =>
    findAll(element, isName)
      .map((name) => asName(rawText(name)))
      .find(Boolean) ?? asName(rawText(element));
  return (
    jsonLdAuthors(data) ??
    AUTHOR_META.map((name) => asName(data.meta.get(name))).find(Boolean) ??
    fromMarkup(page, isAuthor, nameIn) ??
    fromMarkup(page, ({ attributes }) => /byline/i.test(attributes.class ?? ''), nameIn)
  );
}

function asDate(value: unknown): string | null {
  const date = typeof value === 'string' ? parseDate(value.trim()) : null;
  // Publishing systems write a day such as 1 January 1900 where they have no date.
  return date !== null && date > 0 ? new Date(date).toISOString() : null;
}

export function findPublishedAt(page: Page, data: StructuredData, url: string): string | null {
  const declared = [
    ...articlesFirst(data).map((thing) => thing.datePublished),
    ...DATE_META.map((name) => data.meta.get(name)),
  ];
  const dateIn = (element: PageElement): string | null =>
    asDate(element.attributes.datetime ?? element.attributes.content ?? rawText(element));
  return (
    declared.map(asDate).find(Boolean) ??
    fromMarkup(page, ({ attributes }) => attributes.itemprop === 'datePublished', dateIn) ??
    fromMarkup(page, ({ tag }) => tag === 'time', dateIn) ??
    asDate(/\/(\d{4}\/\d\d\/\d\d)\//.exec(url)?.[1])
  );
}
