// What a person can do to a running campaign.

const runningStates = ['running', 'pausing', 'paused', 'waiting', 'stopping'];
const steering = ['pause', 'resume', 'stop', 'go-ahead'];
/** Resume takes the place of Pause, so a second press must wait until the change has been seen. */
let pressed = false;
let aborting = '';

function drawControls() {
  const {status, connected} = state;
  if (!status) return;
  const running = runningStates.includes(status.state);
  byId('controls').hidden = byId('by-hand').hidden = !running;
  byId('pause').hidden = status.paused;
  byId('resume').hidden = !status.paused;
  for (const id of [...steering, 'run-trial'])
    byId(id).disabled = pressed || !connected || status.state === 'stopping';
  byId('run-trial').disabled ||= Boolean(status.wait);
  byId('waiting').hidden = status.state !== 'waiting';
  say('waiting-for', status.waiting_for && `Waiting for a go-ahead, since ${status.waiting_for}.`);
  if (!running) aborting = '';
  const pending = status.latest?.status === 'pending';
  say('aborting',
      aborting ||
          (pending && !running && byId('abort').classList.contains('used') &&
           'The run has ended, but gaintune cannot reach this rig. Stop it yourself.'));
}

/** The operation's result; null if it failed, which the page then says. */
async function order(name, params = {}) {
  say('refusal', '');
  try {
    return await call(name, params);
  } catch (error) {
    say('refusal', `Could not ${name}: ${error.message}.`);
    return null;
  }
}

async function press(name, params) {
  pressed = true;
  drawControls();
  const [result] = await Promise.all([order(name, params), sleep(700)]);
  await feeds.status.request(true);
  pressed = false;
  drawControls();
  return result;
}

// Each says just what it means and when, lest it arrive late and release a fault that nobody saw.
byId('resume').onclick = () => press('resume', {go_ahead: false, clock: state.clock});
byId('go-ahead').onclick = () => press('resume', {go_ahead: state.status.wait, clock: state.clock});
byId('pause').onclick = () => press('pause');
byId('stop').onclick = () => press('stop');

// Nothing disables this one, and it asks for no confirmation.
byId('abort').onclick = async () => {
  const show = (text) => {
    aborting = text;
    drawControls();
  };
  byId('abort').classList.add('used');
  show('Aborting…');
  for (let tries = 5; tries > 0 && aborting; --tries) {
    try {
      const {signalled} = await call('abort', {}, 2);
      if (signalled) show('The run did not answer, and has been sent SIGTERM. Go and look.');
      break;
    } catch (error) {
      show(`Could not abort: ${error.message}. Stop the rig by other means.`);
      await sleep(300);
    }
  }
  feeds.status.request(true);
};

function fieldFor(axis, value) {
  if (!axis.choices) {
    const {min, max} = axis;
    return element('input', {type: 'number', required: true, min, max, step: 'any', value});
  }
  const options = axis.choices.map((choice) => element('option', {}, String(choice)));
  return element(
      'select', {}, ...options.map((one) => Object.assign(one, {selected: one.text === value})));
}

/** It follows the best gains until someone types in it. */
function drawTryForm() {
  const {axes, trials, start} = state.overview;
  const values = (state.answer?.best ?? trials[start - 1])?.parameters ?? {};
  if (byId('try').matches(':focus-within, .edited') || !changed('try', [axes, values])) return;
  byId('try-fields').replaceChildren(...axes.map((axis) => {
    const value = Object.hasOwn(values, axis.name) ? values[axis.name] : '';
    const text = axis.choices || axis.step > 0 ? String(value) : figure(value, 6);
    return element('label', {}, `${axis.name} `, fieldFor(axis, text));
  }));
}

byId('try').oninput = () => byId('try').classList.add('edited');
// Enter in a field must not start a rig.
byId('try').onsubmit = (event) => event.preventDefault();
byId('run-trial').onclick = async () => {
  if (!byId('try').reportValidity()) return;
  const fields = byId('try').querySelectorAll('input, select');
  const parameters = Object.fromEntries(state.overview.axes.map(
      ({name, choices},
       i) => [name, choices ? choices[fields[i].selectedIndex] : fields[i].valueAsNumber]));
  const queued = await press('try', {parameters, clock: state.clock});
  say('tried', queued && `Next in line, as trial ${queued.trial}.`);
};

async function toggleExclusion({trial, excluded}) {
  await order('exclude', excluded ? {trial, undo: true} : {trial, reason: byId('reason').value});
  refresh(true);
}
