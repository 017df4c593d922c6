import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { TaskData } from '../../../features/scraping/tasks/task.contract.js';
import { formatDate } from '../../shared/format/time.js';
import { Analysis } from '../article/full-text.js';
import { Section } from '../parts/page.js';
import { Tabs } from '../parts/tabs.js';
import { PlainText, RichText } from '../text/rich-text.js';
import './results.css';

function Source({ text }: { text: string }): VNode {
  return (
    <pre class="result-source" tabIndex={0}>
      {text}
    </pre>
  );
}

export function Results({ data }: { data: TaskData }): VNode | null {
  const [chosen, choose] = useState('Article');
  const { content, translation, seoKeywords, sentimentAnalysis, screenshot } = data;
  if (!content) return null;
  const { title, author, publishedAt, language, renderedBy } = content;
  const facts = [
    author,
    publishedAt && formatDate(publishedAt),
    language && `language: ${language}`,
    renderedBy === 'browser' && 'read in a browser',
  ];
  const views: Record<string, (() => VNode) | undefined> = {
    Article: () => <RichText html={content.html} language={language} />,
    Markdown: () => <Source text={content.markdown} />,
    Translation: translation && (() => <PlainText text={translation.text} language={translation.targetLanguage} />),
    Screenshot:
      screenshot &&
      (() => (
        <img class="result-screenshot" src={`data:image/png;base64,${screenshot.png}`} alt="The page in a browser" />
      )),
    JSON: () => <Source text={JSON.stringify(data, null, 2)} />,
  };
  const tabs = Object.keys(views).filter((name) => views[name]);
  return (
    <Section title={title ?? 'Content'} intro={facts.filter(Boolean).join(' · ')}>
      <Analysis keywords={seoKeywords?.keywords} sentiment={sentimentAnalysis} />
      <Tabs label="Result" tabs={tabs.map((name) => [name, name])} chosen={chosen} onChoose={choose} />
      {views[chosen]?.()}
    </Section>
  );
}
