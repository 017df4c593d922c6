import { findKeywords } from './keywords.js';

const phrasesOf = async (text: string, language: string | null, title: string | null = null) =>
  (await findKeywords({ title, text, language })).map(({ phrase }) => phrase);

const english = `Solar panels now cover the roof of the town library. The solar panels feed a lithium-ion battery in the
basement, and the battery runs a heat pump at night. Last year the council paid a large electricity bill; with the heat
pump and a new solar panel on the garage, the librarian expects a small profit. Local schools, the fire station and the
swimming pool will follow on Monday, if the regional grid allows it.`.replaceAll('\n', ' ');

it('gives at least ten phrases, best first, with one form of each', async () => {
  const keywords = await findKeywords({ title: 'Library turns to solar panels', text: english, language: 'en' });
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
