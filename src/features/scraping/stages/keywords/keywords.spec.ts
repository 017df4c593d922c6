import { plainTextAsHtml } from '../../extraction/plain-text.js';
import { findKeywords } from './keywords.js';

const phrasesOf = async (html: string, language: string | null, title: string | null = null) =>
  (await findKeywords({ title, html, language })).map(({ phrase }) => phrase);

const english = `Solar panels now cover the roof of the town library. The solar panels feed a lithium-ion battery in the
basement, and the battery runs a heat pump at night. Last year the council paid a large electricity bill; with the heat
pump and a new solar panel on the garage, the librarian expects a small profit. Local schools, the fire station and the
swimming pool will follow on Monday, if the regional grid allows it.`.replaceAll('\n', ' ');

it('gives at least ten phrases, best first, with one form of each', async () => {
  const keywords = await findKeywords({ title: 'Library turns to solar panels', html: english, language: 'en' });
  const scores = keywords.map(({ score }) => score);
  const phrases = keywords.map(({ phrase }) => phrase);
  expect(keywords[0]).toEqual({ phrase: 'solar panels', score: 1 });
  expect(scores.length).toBeGreaterThanOrEqual(10);
  expect(scores).toEqual(scores.toSorted((a, b) => b - a));
  expect(phrases).toEqual(expect.arrayContaining(['heat pump', 'lithium-ion battery']));
  for (const unwanted of ['solar panel', 'monday', 'last year']) expect(phrases).not.toContain(unwanted);
});

it.each([
  [
    'es',
    'La energía solar crece en España. Los paneles baratos impulsan la energía solar, pero la cadena de suministro falla. Sin una cadena de suministro estable, las obras se retrasan.',
    ['energía solar', 'cadena de suministro'],
  ],
  [
    'fr',
    "L'énergie solaire progresse en France. Les communes financent l'énergie solaire et modernisent le réseau électrique, car le réseau électrique vieillit.",
    ['énergie solaire', 'réseau électrique'],
  ],
  [
    'de',
    'Erneuerbare Energien wachsen schnell. Die Bundesregierung fördert erneuerbare Energien, doch das Stromnetz bremst. Das Stromnetz braucht neue Leitungen.',
    ['erneuerbare energien', 'stromnetz'],
  ],
  [
    'ru',
    'Солнечная энергия дешевеет. В городе солнечная энергия питает школы, а электрические сети стареют. Ремонт электрических сетей начнётся весной.',
    ['солнечная энергия', 'электрические сети'],
  ],
  [
    'zh',
    '人工智能正在改变医疗行业。医生使用人工智能分析影像，而机器学习可以预测疾病。许多医院认为，机器学习和人工智能将降低成本。',
    ['人工智能', '机器学习'],
  ],
  [
    'ja',
    '人工知能は医療を変えています。医師は人工知能で画像を調べ、機械学習で病気を予測します。機械学習には大量のデータが必要です。',
    ['人工知能', '機械学習'],
  ],
  ['ko', '인공지능이 의료를 바꾸고 있다. 의사는 인공지능을 사용한다. 병원은 인공지능으로 비용을 줄인다.', ['인공지능']],
])('finds the subject of a text in %s, named or not', async (language, text, expected) => {
  const phrases = await phrasesOf(text, language);
  expect(phrases.slice(0, 4)).toEqual(expect.arrayContaining(expected));
  expect(await phrasesOf(text, null)).toEqual(phrases);
});

it.each(['', '... 123 !', 'and then it was so', 'x'.repeat(100)])('finds nothing in "%s"', async (text) => {
  expect(await phrasesOf(text, 'en')).toEqual([]);
});

it('reads a language that has no list of stop words', async () => {
  expect(await phrasesOf('Sólarorka er ódýr og sólarorka er hrein.', 'is')).toEqual(['sólarorka', 'hrein', 'ódýr']);
});

it('reads only the start of a very long text', async () => {
  const phrases = await phrasesOf(`${english} `.repeat(500) + 'The zeppelin hangar. '.repeat(50_000), 'en');
  expect(phrases[0]).toBe('solar panels');
  expect(phrases).not.toContain('zeppelin hangar');
});

it('finds the term of a headline in Title Case, which the tagger takes for a verb', async () => {
  const html = `<p>Many people struggle with stress eating after work. Doctors say that stress eating can be unlearned.</p>
    <p>A regular breakfast helps, and so does a food diary.</p>`;
  const phrases = await phrasesOf(html, 'en', '12 Helpful Tips to Overcome Stress Eating');
  expect(phrases[0]).toBe('stress eating');
  expect(phrases.join()).not.toMatch(/helpful|overcome/);
});

it('ranks a phrase higher when a heading has it', async () => {
  const body = '<p>We fitted the garden shed and the roof gutter. The garden shed leaks, and the roof gutter sags.</p>';
  const [withHeading, without] = [`${body}<h2>About the roof gutter</h2>`, `${body}<p>About the roof gutter</p>`];
  const rivalScore = async (html) =>
    (await findKeywords({ title: null, html, language: 'en' })).find(({ phrase }) => phrase === 'garden shed')!.score;
  expect(await rivalScore(withHeading)).toBeLessThan(await rivalScore(without));
});

it.each([
  ['The shop sells a 13-inch MacBook Pro, and will soon have the 16-inch MacBook Pro.', 'macbook pro'],
  ['The band joined the Hall of Fame after a vote.', 'hall of fame'],
  ['The band joined the Rock and Roll Hall of Fame after a vote.', 'rock and roll hall of fame'],
  ['A letter came from the Food and Drug Administration about the pills.', 'food and drug administration'],
  ['A letter came from the New York State Attorney General about the lease.', 'new york state attorney general'],
  ['The crowd cheered for singer Ludwig van Houten at the fair.', 'ludwig van houten'],
  ['The crowd cheered for President Ann Lee at the fair.', 'ann lee'],
  ['They wrote to Ann Lee and Tom Moss about the fair.', 'tom moss'],
  ['The report in 9to5Mac shows a charger.', '9to5mac'],
  ['The server is written in Node.js with care.', 'node.js'],
  ['The server is written in C++ with care.', 'c++'],
  ['The train stops in Łódź at noon.', 'łódź'],
  ['The shop has deals for Black Friday, and opens early on Black Friday.', 'black friday'],
  ['The crowd cheered for singer Timothy Weeks at the fair.', 'timothy weeks'],
  ['The models came to London Fashion Week by train.', 'london fashion week'],
  ['The mayor met Ann Lee Tuesday at the fair.', 'ann lee'],
  ['We tested Windows 11 on a laptop, and Windows 11 was quick.', 'windows 11'],
])('keeps the name whole in "%s"', async (text, name) => {
  expect(await phrasesOf(text, 'en')).toContain(name);
});

it.each([
  ['The report claims the bridge is safe.', 'report claims'],
  ['It seems that Acme plans to sell the bridge.', 'acme plans'],
  ['Most customers praise the bridge.', 'customers praise'],
  ['The bridge has features like lighting.', 'like'],
])('joins no verb or preposition to a noun in "%s"', async (text, unwanted) => {
  const phrases = await phrasesOf(text, 'en');
  expect(phrases).toContain('bridge');
  expect(phrases.join()).not.toContain(unwanted);
});

it('gives one phrase for a series that differs only in its numbers', async () => {
  const rows = ['2nd', 'third', 'seventh', '7th', '11th'].map(
    (nth) => `<li>Qualified in the spring (${nth} appearance)</li>`,
  );
  const phrases = await phrasesOf(
    `<p>The football tournament has its teams.</p><ul>${rows.join('').repeat(2)}</ul>`,
    'en',
  );
  expect(phrases.filter((phrase) => phrase.endsWith(' appearance'))).toHaveLength(1);
  expect(phrases).toContain('football tournament');
});

it('leaves out code, whether or not it is marked as code', async () => {
  const html = `<p>The node:path module joins the file names. Call <code>widget maker</code> with the max_depth setting.</p>
    <pre>const gadget = require('gadget');</pre>`;
  const phrases = await phrasesOf(html, 'en');
  expect(phrases).toContain('file names');
  expect(phrases.join()).not.toMatch(/ath|widget|gadget|depth|const/);
});

it('leaves out the code and addresses of Markdown that is read as plain text', async () => {
  const html = plainTextAsHtml(
    'Run `npm install widget` in the [garden](/gadget.html).\n```sh\nmake gizmo\n```\nThe roof is wet.',
  );
  expect((await phrasesOf(html, 'en')).toSorted()).toEqual(['garden', 'roof']);
});

it.each([
  ['en', english, 'Utilizamos galletas para mejorar la experiencia de los usuarios en el sitio.', /galletas|usuarios/],
  ['en', english, 'Kita akan menggunakan kode yang sama untuk semua halaman karena lebih mudah.', /kode|halaman/],
  ['es', 'El huerto da tomates.', 'Sign up for the newsletter and get the offers that you want.', /newsletter|offers/],
])('leaves out a line of another language from a page in %s', async (language, text, line, unwanted) => {
  const phrases = await phrasesOf(`<p>${line}</p><p>${text}</p>`, language);
  expect(phrases).not.toEqual([]);
  expect(phrases.join()).not.toMatch(unwanted);
});

it.each([
  ['pt', 'Queremos rapidamente uma horta. Em setembro plantamos a horta em dez minutos.', ['horta']],
  ['es', 'Cultivamos tranquilamente el huerto. El martes llegaron al huerto.', ['huerto']],
  ['ru', 'Самые вкусные рецепты. Мы решили собрать рецепты в сентябре.', ['рецепты', 'вкусные рецепты']],
])('leaves out the verbs, adverbs and dates of a text in %s', async (language, text, expected) => {
  expect(await phrasesOf(text, language)).toEqual(expected);
});

it('keeps a name whole in a language with no tagger', async () => {
  const phrases = await phrasesOf('A orquestra tocou em Belo Horizonte e depois nos Estados Unidos.', 'pt');
  expect(phrases.toSorted()).toEqual(['belo horizonte', 'estados unidos', 'orquestra']);
});
