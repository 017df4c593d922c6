import { NotOperator, session } from './api.js';
import { attempt, find } from './dom.js';
import { showLog, showTimeline } from './events.js';
import { act, showConsumers, showFailures } from './status.js';

const TICK_MS = 500;
/** Projections are read at every tick during a rebuild, and otherwise at every fourth. */
const CONSUMER_TICKS = 4;
const FAILURE_TICKS = 20;

const signIn = find('#sign-in', HTMLFormElement);
const signOut = find('#sign-out', HTMLElement);
const main = find('main', HTMLElement);
const outage = find('#outage', HTMLElement);

function onSubmit(selector: string, action: () => Promise<void>): void {
  find(selector, HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    attempt(action);
  };
}

/** Keeps the page current, through outages, for as long as the token holds. */
async function watch(): Promise<void> {
  signIn.hidden = true;
  for (let tick = 0, rebuilding = false; session.token(); tick++) {
    try {
      if (tick === 0 || !document.hidden) {
        if (rebuilding || tick % CONSUMER_TICKS === 0) {
          rebuilding = await showConsumers();
          outage.textContent = '';
        }
        if (tick % FAILURE_TICKS === 0) await showFailures();
      }
    } catch (error) {
      outage.textContent = (error as Error).message;
      if (error instanceof NotOperator) break;
    }
    if (tick === 0) attempt(showLog);
    main.hidden = signOut.hidden = false;
    await new Promise((resolve) => setTimeout(resolve, TICK_MS));
  }
  session.end();
  main.hidden = signOut.hidden = true;
  signIn.hidden = false;
}

onSubmit('#sign-in', async () => {
  const token = find('#token', HTMLInputElement).value.trim();
  // A token with any other character cannot be sent in a header, so it cannot be the operator's.
  if (!/^[!-ÿ]+$/.test(token)) throw new NotOperator();
  session.begin(token);
  signIn.reset();
  await watch();
});
onSubmit('#log-form', showLog);
onSubmit('#timeline-form', showTimeline);
find('#rebuild-all', HTMLElement).onclick = () => attempt(() => act('POST', 'projections/rebuild'));
signOut.onclick = () => {
  session.end();
  location.reload();
};

await watch();
