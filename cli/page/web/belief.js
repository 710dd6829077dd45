// What the model believes, along one parameter and over two, at any step of the campaign.

const choosers = ['along', 'across', 'up'];
const chosen = (id) => Number(byId(id).value);
const darkScheme = matchMedia('(prefers-color-scheme: dark)');
let followsLatest = true;
let hasChosen = false;
let playing = false;

/**
 * Until someone picks others, the parameters on show are those that first seemed to matter most.
 */
function drawChoosers() {
  const {axes} = state.overview;
  const importance = state.answer?.importance;
  const paired = mappable();
  byId('pair').hidden = paired.length < 2;
  byId('step').max = stepCount() - 1;
  if (followsLatest) byId('step').value = byId('step').max;
  byId('stepper').hidden = stepCount() < 2;
  if (!changed('choosers', [axes, !hasChosen && Boolean(importance)])) return;
  const byImportance =
      (places) => [...places].sort((a, b) => importance ? importance[b] - importance[a] : 0);
  const all = axes.map((_, place) => place);
  const pair = byImportance(paired).slice(0, 2).sort((a, b) => a - b);
  const offers = {
    along: [all, byImportance(all)[0]],
    across: [paired, pair[0]],
    up: [paired, pair[1]]
  };
  for (const [id, [places, first]] of Object.entries(offers)) {
    const kept = hasChosen && places.includes(chosen(id)) ? chosen(id) : first;
    byId(id).replaceChildren(...places.map(
        (value) => element('option', {value, selected: value === kept}, axes[value].name)));
  }
}

const chosenPair = () => byId('pair').hidden ? null : [chosen('across'), chosen('up')];

/** The trials so far, as marks over the parameters at `places`, and the one that came next. */
function trialMarks(places, pointOf, hue, outlined = false) {
  const {trials, axes} = state.overview;
  const {after} = state.frame;
  const within = (trial) => !trial.excluded && !isOutside(trial);
  const known = trials.slice(0, after).slice(-1500).filter(within);
  const set = (label, some, fill, shape, more) => {
    const points = some.map((trial) => ({...pointOf(trial), trial: trial.trial}));
    const faded = (own) => some.map((trial) => translucent(own, closeness(trial, places)));
    const edge = outlined && shape !== 'crossRot';
    return marks(label, points, fill, shape, {
      pointBackgroundColor: faded(fill),
      pointBorderColor: faded(edge ? '#111' : fill),
      ...edge && {borderWidth: 1},
      ...more,
    });
  };
  const next = places.length === 2 ? trials.slice(after, after + 1).filter(within) : [];
  return [
    set('next trial', next, colour('orange'), 'rect',
        {pointRadius: 6, pointBackgroundColor: colour('orange')}),
    set('unstable trial', known.filter(hasFailed), colour('red'), 'crossRot'),
    set('missed a constraint', known.filter((trial) => hasCost(trial) && !trial.feasible),
        colour('orange'), 'rectRot'),
    set('trial', known.filter(({feasible}) => feasible), hue, 'circle'),
  ];
}

function placeOf(trial, place) {
  const axis = state.overview.axes[place];
  return position(axis, trial.parameters[axis.name]);
}

/** 1 on the section over `places`, falling to a quarter far from it. */
function closeness(trial, places) {
  const distance = Math.hypot(...state.overview.axes.map((axis, place) => {
    const range = parameterRange(axis);
    const held = position(axis, state.frame.held[axis.name]);
    return places.includes(place) ? 0 :
                                    shareOf(range, placeOf(trial, place)) - shareOf(range, held);
  }));
  return 0.25 + 0.75 * Math.exp(-((distance / 0.12) ** 2) || 0);
}

/** That of the measured costs, so that steps can be compared, with room for a hoped-for gain. */
function beliefRange({mean}) {
  const measured = costRange(state.overview.trials.filter(hasCost).map(({cost}) => cost));
  const hope = Math.max(extent(mean)[0], valueAt(measured, -1));
  return {...measured, min: Math.min(measured.min, hope)};
}

function drawLine(section, along) {
  const axis = state.overview.axes[along];
  const span = parameterRange(axis);
  const tight = beliefRange(section);
  const range = {...tight, min: valueAt(tight, -0.12), max: valueAt(tight, 1.12)};
  const curve = (values) => values.map((y, i) => ({x: valueAt(span, centres[i]), y}));
  const costs = (values) =>
      curve(values.map((y) => clamp(y, valueAt(range, -1), valueAt(range, 2))));
  const vertical = (title, over) => scale(title, over, {afterFit: (own) => own.width = 62});
  const paint = painter(null, section);
  const band = translucent(colour('blue'), 0.2);
  const trials = trialMarks(
      [along], (trial) => ({
                 x: placeOf(trial, along),
                 y: clamp(trial.cost ?? Infinity, range.min, valueAt(range, 0.97))
               }),
      colour('ink'));
  const datasets = [
    ...trials,
    line('mean', costs(section.mean), colour('blue'), {clip: 0}),
    line(
        '95% interval', costs(section.low), band,
        {borderWidth: 0, fill: '+1', glyph: glyphs.rect, clip: 0}),
    line('', costs(section.high), band, {borderWidth: 0, clip: 0}),
  ];
  plot(
      byId('line-cost'), `The modelled cost along ${axis.name}`,
      {datasets, x: scale(axis.name, span), y: vertical('cost', range), paint});

  const area = (id, title, values, hue, max) => plot(byId(id), `${title} along ${axis.name}`, {
    datasets: [line(
        title, curve(values), colour(hue),
        {fill: 'origin', backgroundColor: translucent(colour(hue), 0.25)})],
    x: scale(axis.name, span),
    y: vertical(title, {min: 0, max}),
    paint,
  });
  byId('line-worth').hidden = !section.worth;
  if (section.worth) area('line-worth', 'acquisition', section.worth, 'orange', 1.05);
  // A choice's chance; or else the density, which is 1 if nothing is known.
  const cell = resolution / (axis.choices?.length ?? 1);
  const minimum = minimumOver(state.frame, [along]).map((chance) => chance * cell);
  area(
      'line-minimum', axis.choices ? 'p_min' : 'p_min density', minimum, 'green',
      axis.choices ? 1.05 : Math.max(5, 1.05 * extent(minimum)[1]));
  return datasets;
}

function layersOf(section, pair) {
  const amount = darkScheme.matches ? ramps.darkAmount : ramps.amount;
  const fromZero = (field) => ({min: 0, max: extent(field)[1]});
  const costs = beliefRange(section);
  // Downward, since upward an interval soon reaches to infinity.
  const relative = costs.min > 0 && section.mean.every((mean) => mean > 0);
  const drops = section.mean.map((mean, i) => (mean - section.low[i]) / (relative ? mean : 1));
  // Far above all that was measured the model's figures are cut off, and say nothing.
  const known = (i) => section.mean[i] < valueAt(costs, 2);
  const doubt = drops.map((drop, i) => known(i) ? drop : Infinity);
  const widest = quantile(drops.filter((_, i) => known(i)), 0.9);
  const digits = costDigits(3);
  const minimum = minimumOver(state.frame, pair).map((chance) => chance * resolution ** 2);
  return [
    {
      title: 'Mean cost',
      field: section.mean,
      ramp: ramps.cost,
      range: costs,
      text: (x) => figure(x, digits)
    },
    {
      title: 'Uncertainty',
      field: doubt,
      ramp: amount,
      range: {min: 0, max: widest},
      text: (x) => relative ? percent(x) : figure(x, 2),
    },
    {
      title: 'Acquisition',
      field: section.worth,
      ramp: amount,
      range: {min: 0, max: 1},
      text: figure
    },
    {
      title: 'p_min density',
      field: minimum,
      ramp: amount,
      range: fromZero(minimum),
      text: (x) => figure(x, 2)
    },
  ];
}

function drawMaps(section, pair) {
  const [across, up] = pair.map((place) => state.overview.axes[place]);
  const pointOf = (trial) => ({x: placeOf(trial, pair[0]), y: placeOf(trial, pair[1])});

  layersOf(section, pair).forEach(({title, field, ramp, range, text}, i) => {
    const box = byId('maps').children[i] ??
        byId('maps').appendChild(
            element('figure', {}, element('figcaption'), element('div', {className: 'plot'})));
    box.hidden = !field;
    if (!field) return;
    const bar = element('i');
    bar.style.background = `linear-gradient(to right, ${ramp})`;
    box.firstChild.replaceChildren(
        element('h3', {}, title),
        element('span', {className: 'ramp'}, text(range.min), bar, text(range.max)));
    // Trials crowd just where the last two peak, and would hide it.
    const datasets =
        i < 2 ? trialMarks(pair, pointOf, '#fff', true) : trialMarks(pair, pointOf, colour('grey'));
    if (i >= 2) datasets.at(-1).pointRadius = 1.2;
    plot(box.lastChild, `${title} over ${across.name} and ${up.name}`, {
      datasets,
      x: scale(across.name, parameterRange(across)),
      y: scale(up.name, parameterRange(up)),
      paint: painter(imageOf(field, shading(ramp, range)), section),
    });
  });
}

function beliefNote() {
  const {frame, overview: {axes}} = state;
  if (!frame?.sections)
    return frame?.failure ?? 'There is no model until a trial has been completed.';
  return [
    frame.twin ? 'This is the twin, corrected by the measured costs.' :
                 'This is the model of the costs alone.',
    axes.length > 1 &&
        'Other parameters are held at their best so far, and trials far from those values are faint.',
    chosenPair() && 'The uncertainty is how much lower the cost could be.',
    'The acquisition is what a trial there is worth, though the search may keep to short steps.',
    'p_min is where the minimum may lie; a density of 1 is an even spread.',
    mappable().length > 1 && mappable().length < axes.length &&
        'A report maps the parameters that matter most; the dashboard maps any.',
  ].filter(Boolean)
      .join(' ');
}

function drawBelief() {
  const {frame} = state;
  say('belief-note', beliefNote());
  say('step-name', frame && `after trial ${frame.after} of ${state.overview.trials.length}`);
  byId('belief-plots').hidden = !frame?.sections;
  if (!frame?.sections) return drawKey('belief-key', []);
  // A frame that was asked for before a choice changed may lack its section; another follows.
  const along = sectionOver(frame, [chosen('along')]);
  const over = chosenPair() && sectionOver(frame, chosenPair());
  if (over) drawMaps(over, chosenPair());
  if (!along) return;
  const next = over && frame.after < state.overview.trials.length;
  const extras = [
    ...next ? [{label: 'next trial', glyph: glyphs.rect, hue: 'orange'}] : [],
    ...hazards.filter(({layer}) => [along, over].some((one) => one?.[layer]?.some(believed))),
  ];
  drawKey('belief-key', [
    ...drawLine(along, chosen('along')),
    ...extras.map(({label, glyph, hue}) => ({label, glyph, borderColor: colour(hue)})),
  ]);
}

async function loadFrame() {
  if (!state.overview) return;
  drawChoosers();
  const step = chosen('step');
  try {
    const sections = [[chosen('along')], chosenPair()].filter(Boolean);
    state.frame = stepCount() > 0 ? await frameAt(step, sections) : null;
  } catch (error) {
    if (error instanceof Silence) throw error;
    state.frame = {after: step + 1, failure: sentence(error.message)};
  }
  drawBelief();
}

for (const id of choosers) {
  byId(id).onchange = () => {
    hasChosen = true;
    const other = byId(id === 'across' ? 'up' : 'across');
    if (id !== 'along' && other.value === byId(id).value)
      other.selectedIndex = other.selectedIndex ? 0 : 1;
    feeds.frame.request(true);
  };
}

function stepTo(step) {
  byId('step').value = step;
  followsLatest = step >= stepCount() - 1;
  return feeds.frame.request(true);
}

byId('step').oninput = () => {
  playing = false;
  stepTo(chosen('step'));
};

byId('play').onclick = async () => {
  playing = !playing;
  if (!playing) return;
  say('play', 'Halt');
  let step = followsLatest ? 0 : chosen('step');
  do {
    await Promise.all([stepTo(step), sleep(600)]);
    step = Math.min(step + 1 + Math.floor(step / 12), stepCount() - 1);
  } while (playing && !followsLatest);
  playing = false;
  say('play', 'Play');
};
