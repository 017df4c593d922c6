import fc from 'fast-check';
import { decodeText } from '../decode.js';
import { htmlToText } from './plain-text.js';
import { sanitiseHtml } from './sanitise.js';

const clean = (html: string) => sanitiseHtml(html, 'https://site.test/posts/one');

describe('sanitiseHtml', () => {
  it.each([
    ['a<script>alert("</p>")</script>b', 'ab'],
    ['a<SCRIPT src=//x.test/s.js></SCRIPT >b', 'ab'],
    ['a<style>p{}</style><svg onload=x><script>x</script></svg>b', 'ab'],
    ['<p onclick="x" style="position:fixed" id="main" class="modal">a</p>', '<p>a</p>'],
    ['<a href="javascript:x">a</a>', '<a>a</a>'],
    ['<a href=" JaVa&#9;script&colon;x">a</a>', '<a>a</a>'],
    ['<a href="java\0script:x">a</a>', '<a href="https://site.test/posts/java%00script:x">a</a>'],
    ['<a href="data:text/html,x">a</a>', '<a>a</a>'],
    ['<img src="data:image/svg+xml;base64,AAAA" srcset="javascript:x 2x">', '<img>'],
    ['<video poster="javascript:x"></video>', '<video controls=""></video>'],
    ['<iframe srcdoc="<script>x</script>"></iframe><object data="x"></object>', ''],
    ['<form action="/x"><input name=a>a</form><base href="//x.test"><meta http-equiv=refresh>', 'a'],
    ["<p title='\"><script>'>a</p>", '<p title="&quot;&gt;&lt;script&gt;">a</p>'],
    ['<scr<script>ipt>x</script>', 'ipt&gt;x'],
    ['<!-- a --!><img src=x onerror=y>-->', ''],
  ])('leaves nothing that runs in %j', (html, expected) => {
    expect(clean(html)).toBe(expected);
  });

  it.each([
    '<table><thead><tr><th colspan="2">a</th></tr></thead><tbody><tr><td>b</td></tr></tbody></table>',
    '<pre><code class="language-ts">if (a &lt; b &amp;&amp; c)\n  d();</code></pre>',
    '<audio src="https://site.test/a.mp3" controls=""></audio>',
    '<video controls=""><source src="https://site.test/a.webm" type="video/webm"></video>',
    '<figure><img src="data:image/png;base64,AAAA" alt="a"><figcaption>b</figcaption></figure>',
    '<ul><li>a<ol><li><a href="mailto:a@site.test">b</a></li></ol></li></ul>',
  ])('keeps %s', (html) => {
    expect(clean(html)).toBe(html);
  });

  it.each([
    ['<a href="../two?a=1&copy=2">a</a>', '<a href="https://site.test/two?a=1&amp;copy=2">a</a>'],
    [
      '<img srcset="/w_1,h_2.png 1x,//cdn.test/b 2x">',
      '<img srcset="https://site.test/w_1,h_2.png 1x, https://cdn.test/b 2x" src="https://cdn.test/b">',
    ],
    ['<img src="blank.gif" data-src="/a"><noscript><img src="/a"></noscript>', '<img src="https://site.test/a">'],
    ['<iframe src="//video.test/1">no</iframe>', '<a href="https://video.test/1">https://video.test/1</a>'],
  ])('makes the addresses of %s absolute', (html, expected) => {
    expect(clean(html)).toBe(expected);
  });

  it.each([
    ['</div></td>a<b><i>b', 'a<b><i>b</i></b>'],
    ['<p>a<div>b</div>', '<p>a</p><div>b</div>'],
    ['<li><div><li>a</li></div></li>', '<li><div>a</div></li>'],
    ['<p><font>a<p>b', '<p>a</p><p>b</p><p></p>'],
    ['<tr><td>a</td></tr>', 'a'],
    ['<h2><div><h1>a', '<h2><div><h1>a</h1></div></h2>'],
    ['<table><div><table></table></div></table>', '<table><div></div></table>'],
    ['a<img src="x', 'a'],
  ])('balances %s', (html, expected) => {
    expect(clean(html)).toBe(expected);
  });

  it('flattens deep nesting and keeps the words', () => {
    expect(clean(`${'<div>'.repeat(100_000)}deep`)).toBe('deep');
  });

  it('stops at a given length, still balanced', () => {
    expect(sanitiseHtml('<p>abcdefgh</p><p>more</p>', 'https://site.test/', { maxLength: 7 })).toBe('<p>abcd</p>');
  });

  it('writes only plain tags, whose text a second pass leaves alone, for any soup of markup', () => {
    const piece = fc.constantFrom(
      ...'< > / " \' = & <!-- --> <![CDATA[ ]]> <a <img <p> </p> <li> <table> <td> </table> <svg> <math>'.split(' '),
      ...[
        '<script>',
        '</script>',
        '<noscript>',
        '<textarea>',
        ' href=',
        ' src=',
        ' onload=',
        'javascript:',
        '&lt;',
        'x',
      ],
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
        const html = clean(pieces.join(''));
        const tags = /<\/?(?:a|img|p|li|table|td|math|mrow|mtext)(?: (?:href|src)="https:[^"<>]*")*>/g;
        expect(html.replace(tags, '')).not.toMatch(/[<>]/);
        expect(clean(html).replace(tags, '').trim()).toBe(html.replace(tags, '').trim());
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe('htmlToText', () => {
  it.each([
    ['<h1>One</h1><p>two<br>three</p><table><tr><td>a<td>b</table>', 'One two three a b'],
    ['un<em>broken</em> caf&eacute;&nbsp; &lt;b&gt; 1 < 2', 'unbroken café <b> 1 < 2'],
    ['a<script>b</script><style>c</style><!-- d --> <a title="e > f">g</a>', 'a g'],
  ])('reads %s', (html, expected) => {
    expect(htmlToText(html)).toBe(expected);
  });
});

describe('decodeText', () => {
  const declared = '<?xml version="1.0" encoding="koi8-r"?>';
  it.each([
    ['UTF-8', Buffer.from('é'), undefined, 'é'],
    ['unlabelled Windows text', Buffer.from([0x93, 0xe9, 0x94]), 'text/xml', '“é”'],
    ['the HTTP charset', Buffer.from([0xe4]), 'text/xml; charset="windows-1251"', 'д'],
    ['a byte order mark over the HTTP charset', Buffer.from('\ufeffé', 'utf16le'), 'text/xml;charset=utf-8', 'é'],
    ['a declaration after blank lines', Buffer.from(`\r\n\n${declared}\xc4`, 'latin1'), undefined, `${declared}д`],
  ])('reads %s', (_, bytes, contentType, expected) => {
    expect(decodeText(bytes, contentType)).toBe(expected);
  });
});
