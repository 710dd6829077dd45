// Which parameters matter, and how well the forecasts came true.

const mostBars = 24;

function drawImportance() {
  const {axes} = state.overview;
  const shares = state.answer?.importance ?? [];
  const obstacle = axes.length === 1                   ? 'There is only one parameter.' :
      state.overview.trials.filter(hasCost).length < 3 ? 'This needs three completed trials.' :
      shares.length !== axes.length || !shares.some(Boolean) ?
                                                         'The model sees none that does, so far.' :
                                                         '';
  say('matters-note',
      obstacle || 'How much the modelled cost changes when each is moved over its range.');
  byId('importance').hidden = Boolean(obstacle);
  if (obstacle) return;
  const bars = axes.map(({name}, i) => ({name, share: shares[i]}))
                   .sort((a, b) => b.share - a.share)
                   .slice(0, mostBars);
  byId('importance').style.height = `${Math.max(230, 50 + 19 * bars.length)}px`;
  plot(byId('importance'), 'The importance of each parameter', {
    type: 'bar',
    datasets: [{
      data: bars.map(({share}, y) => ({x: 100 * share, y})),
      backgroundColor: colour('blue'),
      maxBarThickness: 26,
    }],
    x: scale('share of the change, %', {min: 0, max: Math.min(100, 110 * bars[0].share)}),
    y: {
      type: 'category',
      labels: bars.map(({name}) => `${name} `),  // as Chart.js 3 mismeasures "constructor"
      title: {display: true, text: 'parameter'},
      grid: {display: false},
      ticks: {autoSkip: false},
    },
    options: {
      indexAxis: 'y',
      plugins: {
        legend: {display: false},
        tooltip: {callbacks: {label: ({raw}) => percent(raw.x / 100)}}
      },
    },
  });
}

function drawForecasts() {
  const {trials, forecasts} = state.overview;
  const series =
      [['model', 'orange', 'triangle'], ['twin', 'blue', 'circle']]
          .map(([name, hue, shape], by) => {
            const points =
                trials.filter(hasCost)
                    .map(({trial, cost}) => ({trial, x: cost, y: forecasts[trial - 1][by]}))
                    .filter(({y}) => y !== null);
            return marks(name, points, translucent(colour(hue), 0.8), shape);
          })
          .filter((set) => set.data.length > 0);
  drawKey('foresight-key', series);
  byId('forecasts').hidden = series.length === 0;
  if (series.length === 0)
    return say('foresight-note', 'No completed trial had a forecast made for it.');

  const points = series.flatMap((set) => set.data);
  const positive = points.every(({x}) => x > 0);
  const misses = series.map(({label, data: own}) => {
    const miss = quantile(own.map(({x, y}) => Math.abs(y - x) / (positive ? x : 1)), 0.5);
    return `${positive ? percent(miss) : figure(miss, 2)} for the ${label}`;
  });
  say('foresight-note',
      `Each forecast was made before its trial ran. The median miss is ${misses.join(' and ')}.`);
  const range = costRange(points.flatMap(({x, y}) => positive && y <= 0 ? [x] : [x, y]));
  for (const point of points) {
    for (const side of ['x', 'y']) point[side] = clamp(point[side], range.min, range.max);
  }
  const diagonal = [range.min, range.max].map((cost) => ({x: cost, y: cost}));
  plot(byId('forecasts'), 'Predicted against measured cost', {
    datasets: [
      ...series.reverse(), line('', diagonal, colour('grey'), {borderDash: [5, 4], borderWidth: 1})
    ],
    x: scale('measured cost', range),
    y: scale('predicted cost', range),
  });
}
