// The top of the page: how far the campaign has come, and what to use.

const tones = {
  running: 'good',
  finished: 'good',
  pausing: 'caution',
  paused: 'caution',
  waiting: 'caution',
  stopping: 'caution',
  interrupted: 'bad',
  failed: 'bad',
};

function duration(seconds) {
  if (seconds < 120) return `${Math.ceil(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${figure(seconds / 3600, 2)} h`;
}

function drawStatus() {
  const {status} = state;
  const name = {new: 'not started', idle: 'not running'}[status.state] ?? status.state;
  document.title = data.live ? `${name} · ${data.name} · gaintune` : `${data.name} · gaintune`;
  say('state', name);
  byId('state').dataset.tone = tones[status.state] ?? '';
  const unbounded = status.budget >= 1e6;  // as with a budget in hours
  Object.assign(byId('progress'), {max: status.budget, value: status.trials, hidden: unbounded});
  say('counts', [
    unbounded ? counted(status.trials, 'trial') :
                `${status.trials.toLocaleString('en')} of ${counted(status.budget, 'trial')}`,
    status.unbudgeted > 0 && `${status.unbudgeted.toLocaleString('en')} outside the budget`,
    status.unstable > 0 && `${status.unstable} unstable`,
    status.state === 'running' && status.seconds_left > 0 &&
        `${duration(status.seconds_left)} left`,
  ].filter(Boolean).join(' · '));
  drawFacts();
}

function boundText({min, max}) {
  if (min === null) return `up to ${figure(max, 10)}`;
  return max === null ? `down to ${figure(min, 10)}` :
                        `from ${figure(min, 10)} to ${figure(max, 10)}`;
}

function drawFacts() {
  const {status, overview} = state;
  if (!status) return;
  const facts = [
    ['Cost', overview?.cost],
    [
      'Constraints',
      overview?.constraints.map((bound) => `${bound.name} ${boundText(bound)}`).join('; ')
    ],
    ['Twin', status.twin.in_use ? 'in use' : `not in use: ${status.twin.reason}`],
    ['Last run', status.message],
    ['Rig', status.rig],
  ].filter(([, text]) => text);
  if (!changed('facts', facts)) return;
  byId('facts').replaceChildren(
      ...facts.flatMap(([name, text]) => [element('dt', {}, name), element('dd', {}, text)]));
}

/** The headline, and the line beneath it. */
function summary({best, verdict, why_none: whyNone}) {
  if (!best) return ['No gains to recommend', sentence(whyNone)];
  const {gain} = best;
  if (!(gain?.mean > 0)) return [`Use the gains of trial ${best.trial}`, verdict];
  const part = (value) => gain.percent ? `${value.toFixed(1)}%` : figure(value);
  const own = gain.percent ?? gain;
  const range = `95% interval: ${interval(own, part)}`;
  if (gain.low > 0) return [`${part(own.mean)} lower cost than the start`, `${range}.`];
  return [
    `Trial ${best.trial} is the best so far`,
    `Its cost seems ${part(own.mean)} lower than the start's (${range}), which could be noise.`,
  ];
}

function drawGains(best) {
  const start = best.baseline?.trial === best.trial ? null : best.baseline;
  const sides = start ? [best, start] : [best];
  const row = (name, textOf, className = '') => element(
      'tr', {className}, element('th', {scope: 'row'}, name),
      ...sides.map((side) => element('td', {}, textOf(side))));
  const costText = (cost) =>
      figure(cost, digitsFor(sides.flatMap((side) => Object.values(side.cost ?? {}))));
  const rowsOf = (group, digits, className) =>
      Object.keys(best[group])
          .map((name) => row(name, (side) => figure(side[group][name], digits), className));
  byId('gains').replaceChildren(
      element(
          'tr', {}, element('th'),
          ...sides.map(
              (side) =>
                  element('th', {}, `${side === best ? 'best' : 'start'}, trial ${side.trial}`))),
      ...rowsOf('parameters', 6, 'gain'), ...rowsOf('gains', 6, 'gain'), ...rowsOf('metrics', 4),
      row('cost', (side) => side.cost ? costText(side.cost.mean) : side.status),
      row('95% interval', ({cost}) => cost ? interval(cost, costText) : '–'));
}

function drawAnswer() {
  const {best} = state.answer;
  const [headline, verdict] = summary(state.answer);
  if (!changed('answer', [best, verdict])) return;
  say('headline', headline);
  say('verdict', verdict);
  // A warning may begin with a parameter's name, whose case matters.
  byId('warnings')
      .replaceChildren(
          ...(best?.warnings ?? []).map((warning) => element('li', {}, `Note: ${warning}.`)));
  byId('recommended').hidden = !best;
  if (best) drawGains(best);
}

byId('copy').onclick = async () => {
  const {parameters, gains} = state.answer.best;
  try {
    await navigator.clipboard.writeText(assignments({...parameters, ...gains}, 6).join('\n'));
    say('copy', 'Copied');
  } catch {
    say('copy', 'The browser refused');
  }
  await sleep(2000);
  say('copy', 'Copy');
};
