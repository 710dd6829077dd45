// Cost by trial.

function kindOf(trial) {
  if (trial.excluded) return 'excluded';
  if (hasFailed(trial)) return 'unstable';
  if (isOutside(trial)) return 'outside the ranges';
  if (!trial.feasible) return 'missed a constraint';
  return trial.origin === 'imported' ? 'imported' : 'completed';
}

const kinds = [
  ['unstable', 'red', 'crossRot'],
  ['excluded', 'grey', 'ring'],
  ['outside the ranges', 'grey', 'rect'],
  ['missed a constraint', 'orange', 'rectRot'],
  ['imported', 'purple', 'triangle'],
  ['completed', 'blue', 'circle'],
];

function lowestSoFar(trials) {
  const steps = [];
  for (const trial of trials) {
    if (!hasCost(trial) || !trial.feasible || trial.cost >= steps.at(-1)?.y) continue;
    if (isOutside(trial)) continue;
    steps.push({x: trial.trial, y: trial.cost});
  }
  return steps.length > 0 ? [...steps, {x: trials.length, y: steps.at(-1).y}] : [];
}

function drawHistory() {
  const {trials} = state.overview;
  const done = trials.filter((trial) => trial.cost !== null || hasFailed(trial));
  const costs = trials.filter(hasCost).map(({cost}) => cost);
  const failures = done.some(hasFailed);
  const measured = costRange(costs);
  const lowest = lowestSoFar(trials);
  const beyond =
      done.filter(({cost}) => cost !== null && (cost > measured.max || cost < measured.min));
  say('history-note', [
    done.length === 0 && 'No trial has a result yet.',
    failures && 'Unstable trials have no cost, and stand in the band at the top.',
    bestTrial() && lowest.at(-2)?.x !== bestTrial() &&
        'The recommendation goes by the model, since the lowest reading may be luck.',
    beyond.length > 0 &&
        `Off the scale, and drawn at its edge: ${counted(beyond.length, 'trial')}.`,
  ].filter(Boolean).join(' '));
  byId('costs').hidden = done.length === 0;
  if (done.length === 0) return drawKey('history-key', []);

  const range = {...measured, max: valueAt(measured, failures ? 1.12 : 1)};
  const point = ({trial, cost}) => ({
    trial,
    x: trial,
    y: cost === null ? valueAt(measured, 1.06) : clamp(cost, measured.min, measured.max),
  });
  const ring = (label, number, hue) => marks(
      label, done.filter(({trial}) => trial === number).map(point), colour(hue), 'ring',
      {pointRadius: 9});
  const datasets = [
    ring('recommended', bestTrial(), 'green'),
    ring('', state.selected, 'orange'),
    ...kinds.map(
        ([kind, hue, shape]) => marks(
            kind, done.filter((trial) => kindOf(trial) === kind).map(point), colour(hue), shape)),
    line('best so far', lowest, colour('ink'), {stepped: 'before', borderWidth: 1.5}),
  ];
  const y = scale('cost', range);
  y.ticks.callback = (value) =>
      costs.length > 0 && value <= measured.max ? figure(value, 10) : null;
  const margin = Math.max(0.5, trials.length / 100);
  plot(byId('costs'), 'The cost of each trial', {
    datasets,
    x: scale('trial', {min: 1 - margin, max: trials.length + margin, whole: true}),
    y,
    paint(context, {chartArea: {left, top, width}, scales}) {
      context.fillStyle = translucent(colour('red'), 0.1);
      context.fillRect(left, top, width, scales.y.getPixelForValue(measured.max) - top);
    },
  });
  drawKey('history-key', datasets);
}
