import { render } from 'preact';
import '../shared/styles/index.css';
import { keepFocus } from '../shared/ui/keep-focus.js';
import { App } from './app.js';
import './console.css';

keepFocus();
render(<App />, document.body);
