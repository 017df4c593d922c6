import type { Item, Publisher } from '../../support/publisher.js';

const HOUR_MS = 3_600_000;

const tide = Array.from({ length: 121 }, (_, step) => {
  const hours = step / 2.5;
  const height = 52 * Math.cos((hours / 12.42) * 2 * Math.PI) + 20 * Math.cos((hours / 12 + 0.1) * 2 * Math.PI);
  return `${step * 10.5},${Math.round(170 - height * 1.5)}`;
});

/** A drawing for the first article. */
export const TIDE_CHART = `<svg xmlns="http://www.w3.org/2000/svg" width="1260" height="340"><rect width="1260" height="340" fill="#dcecea"/>
  <path d="M0 60H1260M0 170H1260M0 280H1260" stroke="#b9d4d0" stroke-width="2"/>
  <polygon points="0,340 ${tide.join(' ')} 1260,340" fill="#2c837d" opacity=".85"/></svg>`;

export const tides = (image: string) => `
<p>The Moon pulls on the whole Earth, but not evenly. The near side is pulled a little harder than the centre, and the far side
a little less, so the oceans rise in <em>two</em> places at once.<sup><a id="ref" href="#note">1</a></sup></p>
<figure><img src="${image}" width="1260" height="340" alt="A curve with four crests in two days">
<figcaption>Two days of water level, from the two strongest waves alone.</figcaption></figure>
<h2>Adding up the waves</h2>
<p>A tide table is a sum of cosines, each with a period that the sky sets and a height that the harbour does:</p>
<p>\\[h(t) = \\sum_i A_i \\cos(\\omega_i t + \\varphi_i)\\]</p>
<table><thead><tr><th>Wave</th><th>Cause</th><th>Period in hours</th></tr></thead><tbody>
<tr><td>M2</td><td>The Moon</td><td>12.42</td></tr><tr><td>S2</td><td>The Sun</td><td>12.00</td></tr></tbody></table>
<pre><code class="language-js">const level = (hours) =>
  waves.reduce((sum, { height, period }) => sum + height * Math.cos((2 * Math.PI * hours) / period), 0);</code></pre>
<blockquote><p>When the two are in step, the tides are at their largest.</p></blockquote>
<ol><li id="note">The Sun does the same, with a little under half the effect. <a href="#ref">↩</a></li></ol>`;

const FEEDS: [category: string, title: string, posts: string[]][] = [
  [
    'Science',
    'Coast and Tide',
    ['Why there are two tides a day', 'Reading a beach after a storm', 'How a salt marsh keeps up with the sea'],
  ],
  ['Science', 'The Night Sky', ['Finding Andromeda from a city balcony', 'What a pair of binoculars shows of Jupiter']],
  [
    'Software',
    'Storage Notes',
    [
      'An append-only log in two hundred lines',
      'What fsync promises, and what it does not',
      'Ranges are smaller than sets',
    ],
  ],
  [
    'Software',
    'Plain Interfaces',
    ['Undo is kinder than a confirmation dialog', 'A list of fifty thousand rows that still scrolls'],
  ],
  ['Home', 'Slow Kitchen', ['A loaf that rises while you sleep', 'Three things to do with too many quinces']],
  ['Home', 'Small Garden', ['Pruning an old apple tree over three winters', 'Seeds worth saving']],
];

/** Publishes six feeds that were written for the tests and for the README's picture. */
export function publishSamples(publisher: Publisher, imageUrl: string) {
  return FEEDS.map(([category, title, posts], feed) => {
    const items = posts.map((post, index): Item => ({
      guid: `${feed}-${index}`,
      title: post,
      content: feed + index === 0 ? tides(imageUrl) : `<p>A short note. ${post}, in one paragraph.</p>`,
      date: new Date(Date.now() - (0.4 + feed * 1.7 + index * 11) * HOUR_MS),
    }));
    return { category, title, items, page: publisher.feed(items, title) };
  });
}
