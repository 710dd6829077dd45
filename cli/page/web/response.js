// The episodes of the start, the best, a chosen trial and the one that is running, overlaid.

const fewSignals = 6;
let showsAllSignals = false;

/** The topmost first. */
async function shownEpisodes() {
  const {start} = state.overview;
  const best = bestTrial();
  const wanted = new Map([
    [start, {name: 'start', hue: colour('grey'), width: 1.5}],
    [best, {name: best === start ? 'start and best' : 'best', hue: colour('blue'), width: 2}],
  ]);
  if (!wanted.has(state.selected)) wanted.set(state.selected, {hue: colour('orange'), width: 1.5});
  wanted.delete(null);
  const shown = [];
  for (const [trial, style] of wanted) {
    const label = style.name ? `${style.name}, trial ${trial}` : `trial ${trial}`;
    shown.unshift({...style, trial, label, episode: await episodeOf(trial)});
  }
  if (state.live) {
    const {trial, signals} = state.live;
    const label = `running, trial ${trial}`;
    shown.unshift({hue: colour('purple'), width: 2.5, label, episode: unpackEpisode(signals)});
  }
  return shown;
}

const isFollower = (name) =>
    state.overview.references.some(({followers}) => followers.includes(name));

/** A reference that a signal follows goes with that signal. What is controlled comes first. */
function signalsToPlot(shown) {
  const {references, limits, outputs} = state.overview;
  const names = [...new Set(shown.flatMap(({episode}) => [...episode.signals.keys()]))];
  const followed = references.filter(({followers}) => followers.some((one) => names.includes(one)));
  const rank = (name) => [isFollower(name),
                          outputs.includes(name),
                          limits.some((limit) => limit.name === name),
                          true,
  ].indexOf(true);
  return names.filter((name) => !followed.some((reference) => reference.name === name))
      .sort((a, b) => rank(a) - rank(b));
}

function trace({times, signals}, name) {
  return (signals.get(name) ?? []).map((y, i) => ({x: times[i], y}));
}

function drawSignal(box, name, shown, time) {
  const datasets = shown.map(({label, episode, hue, width}) => {
    const dense = episode.times.length >= 1500;
    return line(label, trace(episode, name), hue, {borderWidth: dense ? width / 2 : width});
  });
  const longest = shown.reduce((a, b) => b.episode.times.at(-1) > a.episode.times.at(-1) ? b : a);
  for (const reference of state.overview.references) {
    if (!reference.followers.includes(name)) continue;
    datasets.push(line(
        'reference', trace(longest.episode, reference.name), colour('ink'),
        {borderDash: [5, 4], borderWidth: 1}));
  }
  // A limit far from the signal would flatten it, and is only named.
  const limit = state.overview.limits.find((one) => one.name === name);
  const [low, high] = extent(datasets.flatMap((set) => set.data.map(({y}) => y)));
  const reach = 1.5 * (high - low);
  const bounds = [limit?.min, limit?.max].filter(
      (bound) => Number.isFinite(bound) && bound >= low - reach && bound <= high + reach);
  for (const y of bounds) {
    datasets.push(line(
        'limit', [{x: time.min, y}, {x: time.max, y}], colour('red'),
        {borderDash: [2, 3], borderWidth: 1.5}));
  }
  const range = rangeOf([low, high, ...bounds]);
  const lapses = shown.flatMap(
      ({episode: {times, lapses}}) =>
          (lapses.get(name) ?? []).map((place) => ({x: times[place], y: valueAt(range, 0.02)})));
  datasets.push(marks('not finite', lapses, colour('red'), 'crossRot'));
  const allowed = limit ? `limit: ${boundText(limit)}` : '';
  box.querySelector('h3').replaceChildren(name, element('span', {}, allowed));
  plot(box.querySelector('.plot'), `The signal ${name} over time`, {
    datasets,
    x: scale('time, s', time),
    y: scale(name, range),
    options: {interaction: {mode: 'nearest', intersect: false}},
  });
  return datasets;
}

function responseNote(wanted) {
  const lacking = wanted.filter(({episode}) => !episode).map(({trial}) => trial);
  if (state.overview.trials.length === 0) return 'No trial has been run yet.';
  const chosen = state.overview.trials[state.selected - 1];
  return [
    chosen ? `Trial ${chosen.trial} (${assignments(chosen.parameters).join(', ')}): ${
                 outcome(chosen)}.` :
             !state.closed && 'Click a trial, in any chart or in the table, to add its signals.',
    lacking.length > 0 && `There are no signals here for trial ${lacking.reverse().join(' or ')}.`,
  ].filter(Boolean)
      .join(' ');
}

function outcome({cost, status, reason}) {
  return (cost === null ? status : `cost ${figure(cost)}`) + (reason ? `; ${reason}` : '');
}

async function drawResponse() {
  if (!state.overview) return;
  const wanted = await shownEpisodes();
  const shown = wanted.filter(({episode}) => episode);
  say('response-note', responseNote(wanted));
  const names = signalsToPlot(shown);
  say('all-signals',
      !showsAllSignals && names.length > fewSignals && `Show all ${names.length} signals`);
  if (!showsAllSignals) names.splice(fewSignals);

  const grid = byId('signals');
  for (const spare of [...grid.children].slice(names.length)) {
    Chart.getChart(spare.querySelector('canvas')).destroy();
    spare.remove();
  }
  while (grid.children.length < names.length)
    grid.append(element('figure', {}, element('h3'), element('div', {className: 'plot'})));
  grid.classList.toggle('led', names.length > 2 && isFollower(names[0]));
  const [min, max] = extent(shown.flatMap(({episode}) => episode.times));
  const time = {min, max: max > min ? max : min + 1};
  drawKey(
      'response-key', names.flatMap((name, i) => drawSignal(grid.children[i], name, shown, time)));
}

byId('all-signals').onclick = () => {
  showsAllSignals = true;
  feeds.response.request(true);
};
