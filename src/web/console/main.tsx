import { render } from 'preact';
import '../shared/styles/index.css';
import { keepFocus } from '../shared/ui/keep-focus.js';
import { ignoreSecondClick } from '../shared/ui/second-click.js';
import { App } from './app.js';
import './console.css';

keepFocus();
addEventListener('click', ignoreSecondClick, { capture: true });
render(<App />, document.body);
