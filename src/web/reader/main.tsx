import { render } from 'preact';
import '../shared/styles/index.css';

render(
  <main class="card stack">
    <h1>Feedlog</h1>
    <p>
      See the <a href="docs">API's documentation</a>, or the <a href="console">operator's console</a>.
    </p>
  </main>,
  document.body,
);
