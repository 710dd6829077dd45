// What a person can do to a running campaign.

const runningStates = ['running', 'pausing', 'paused', 'waiting', 'stopping'];
const steering = ['pause', 'resume', 'stop', 'go-ahead'];
/** Until the state after a press is on show, a second press could be taken for a go-ahead. */
let pressed = false;

function drawControls() {
  const {status} = state;
  const running = runningStates.includes(status.state);
  byId('controls').hidden = byId('by-hand').hidden = !running;
  byId('pause').hidden = status.paused;
  byId('resume').hidden = !status.paused;
  for (const id of steering) byId(id).disabled = pressed || status.state === 'stopping';
  byId('waiting').hidden = status.state !== 'waiting';
  say('waiting-for', status.waiting_for && `Waiting for a go-ahead, since ${status.waiting_for}.`);
}

/** The operation's result; null if it failed, which the page then says. */
async function order(name, params = {}) {
  say('refusal', '');
  try {
    return await call(name, params, name === 'abort' ? 5 : 60);
  } catch (error) {
    const advice = name === 'abort' ? ' Stop the rig by other means.' : '';
    say('refusal', `Could not ${name}: ${error.message}.${advice}`);
    return null;
  }
}

for (const id of steering) {
  byId(id).onclick = async () => {
    pressed = true;
    drawControls();
    await order(id === 'go-ahead' ? 'resume' : id);
    await feeds.status.request(true);
    pressed = false;
    drawControls();
  };
}

// Nothing disables this one, and it asks for no confirmation.
byId('abort').onclick = () => order('abort').then(() => feeds.status.request(true));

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
byId('try').onsubmit = async (event) => {
  event.preventDefault();
  const fields = byId('try').querySelectorAll('input, select');
  const parameters = Object.fromEntries(state.overview.axes.map(
      ({name, choices},
       i) => [name, choices ? choices[fields[i].selectedIndex] : fields[i].valueAsNumber]));
  const button = byId('try').querySelector('button');
  button.disabled = true;
  const queued = await order('try', {parameters});
  button.disabled = false;
  say('tried', queued && `Next in line, as trial ${queued.trial}.`);
};

async function toggleExclusion({trial, excluded}) {
  await order('exclude', excluded ? {trial, undo: true} : {trial, reason: byId('reason').value});
  refresh(true);
}
