// Keeps the sections up to date with their sources.

const pulseMilliseconds = 250;
const reopening =
    '`gaintune dashboard` opens another, and `gaintune report` writes a page to keep.';
let stamp = null;

function drawTrials() {
  if (!state.overview) return;
  drawFacts();
  drawHistory();
  drawImportance();
  drawForecasts();
  drawTable();
  if (data.live) drawTryForm();
}

/** A second click on a trial lets it go. */
function select(trial) {
  if (state.closed) return;
  state.selected = trial === state.selected ? null : trial;
  // Not at once, since Chart.js may be in the midst of handling the click.
  setTimeout(async () => {
    drawHistory();
    drawTable();
    await feeds.response.request(true);
    if (state.selected) byId('response').scrollIntoView({block: 'nearest', behavior: 'smooth'});
  });
}

const load = (name) => data.live ? call(name) : data[name];

const troubles = new Map();

/** After a failure, all is loaded again with a later pulse. */
const feedOf = (work) => new Feed(async () => {
  try {
    await work();
    troubles.delete(work);
  } catch (error) {
    if (!(error instanceof Silence)) {
      troubles.set(work, sentence(error.message));
      console.error(error);
    }
    setTimeout(() => stamp = null, 1000);
  }
  say('trouble', [...new Set(troubles.values())].join(' '));
});

const feeds = {
  status: feedOf(async () => {
    state.status = await load('status');
    drawStatus();
    if (data.live) drawControls();
  }),
  overview: feedOf(async () => {
    state.overview = await load('overview');
    drawTrials();
    // The model is fitted again only for news that it could learn from.
    const results =
        state.overview.trials.filter((trial) => trial.cost !== null || hasFailed(trial))
            .map(({trial, cost, excluded, feasible}) => [trial, cost, excluded, feasible]);
    if (changed('results', [state.overview.axes, results]) || !state.answer) feeds.answer.request();
    feeds.response.request();
  }),
  answer: feedOf(async () => {
    try {
      state.answer = await load('answer');
    } catch (error) {
      state.answer = error instanceof Silence ? null : {why_none: error.message};
      if (!state.answer) throw error;
    }
    drawAnswer();
    drawTrials();
    feeds.response.request();
    feeds.frame.request();
  }),
  response: feedOf(drawResponse),
  frame: feedOf(loadFrame),
};

/** Ends when every section has caught up. */
async function refresh(urgent = false) {
  feeds.status.request(urgent);
  feeds.overview.request(urgent);
  for (const feed of Object.values(feeds)) {
    if (urgent) feed.restedAt = 0;
    await feed.running;
  }
}

function showConnection(trouble) {
  say('lost', trouble);
  state.connected = !trouble && !state.closed;
  drawControls();
  document.body.classList.toggle('stale', Boolean(trouble));
  if (!trouble) return;
  say('state', 'unknown');
  byId('state').dataset.tone = 'bad';
  document.title = `connection lost · ${data.name} · gaintune`;
}

/** The last figures stay on show, but nothing more can be fetched or ordered. */
async function close() {
  const caughtUp = await Promise.race([refresh(true).then(() => true), sleep(3500)]);
  state.closed = true;
  await call('part', {}, 1).catch(() => {});
  const running = runningStates.includes(state.status?.state);
  const text =
      `The dashboard has closed${caughtUp ? '' : ' before this page had caught up'}. ${reopening}`;
  showConnection(running && `${text} The campaign may still be running.`);
  say('closed', !running && text);
  document.body.classList.add('closed');
  feeds.response.request(true);
  for (const id of ['controls', 'by-hand', 'waiting', 'excluding']) byId(id).hidden = true;
  for (const id of ['step', 'play', ...choosers]) byId(id).disabled = true;
}

async function followCampaign() {
  let heard = new Date();
  for (;; await sleep(pulseMilliseconds)) {
    try {
      const pulse = await call('pulse', {}, 3);
      heard = new Date();
      showConnection('');
      state.clock = pulse.clock;
      state.live = pulse.live ?? null;
      if (changed('live', state.live)) feeds.response.request();
      if (pulse.closing) return close();
      if (pulse.stamp !== stamp) refresh().then(markReady);
      stamp = pulse.stamp;
    } catch (error) {
      stamp = null;
      showConnection(
          `Connection lost: ${error.message}. This is the campaign as of ${
              heard.toLocaleTimeString()}, ` +
          `and the rig may still be running. If the run has ended, ${reopening}`);
    }
  }
}

function markReady() {
  document.body.classList.add('ready');
}

say('name', data.name);
say('written', data.written && `as of ${new Date(1000 * data.written).toLocaleString([], {
                 dateStyle: 'medium',
                 timeStyle: 'short'
               })}`);
say('colophon', `gaintune ${data.version} · charts by Chart.js`);
document.body.classList.toggle('live', Boolean(data.live));
byId('excluding').hidden = !data.live;
applyTheme();
darkScheme.onchange = () => {
  applyTheme();
  drawTrials();
  feeds.response.request(true);
  if (state.frame) drawBelief();
};
if (data.live) {
  followCampaign();
} else {
  refresh().then(markReady);
}
