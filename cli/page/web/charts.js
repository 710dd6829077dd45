// The page's way with Chart.js: colours, axes and marks.

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const channels = (hex) =>
    hex.replace(/^#(.)(.)(.)$/, '#$1$1$2$2$3$3').match(/\w\w/g).map((pair) => parseInt(pair, 16));
const translucent = (hex, alpha) => `rgba(${channels(hex)},${alpha})`;

function applyTheme() {
  Chart.defaults.color = colour('faint');
  Chart.defaults.borderColor = colour('rule');
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
}

/** The densest of the usual patterns that has `most` ticks or fewer. Null for too short a range. */
function logTicks(min, max, most) {
  const first = Math.floor(Math.log10(min));
  const decades = Math.ceil(Math.log10(max)) - first + 1;
  const within = (leads, stride) =>
      Array.from({length: Math.ceil(decades / stride)}, (_, i) => first + i * stride)
          .flatMap((power) => leads.map((lead) => Number(`${lead}e${power}`)))
          .filter((tick) => tick >= min * 0.999 && tick <= max * 1.001);
  const ticks = [[1, 1.5, 2, 3, 4, 5, 7], [1, 2, 3, 5], [1, 2, 5], [1, 3], [1]]
                    .map((leads) => within(leads, 1))
                    .find(({length}) => length <= most) ??
      within([1], Math.ceil(decades / most));
  return ticks.length > 2 || max > 4 * min ? ticks : null;
}

/** At round numbers only, where Chart.js would put one at each end as well. */
function linearTicks(min, max, most, whole) {
  const rough = Math.max((max - min) / most, whole ? 1 : 0);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((lead) => lead * unit >= rough * 0.999);
  const first = Math.ceil(min / step - 1e-9);
  return Array.from(
      {length: Math.floor(max / step + 1e-9) - first + 1},
      (_, i) => Number(((first + i) * step).toPrecision(12)));
}

/** Over `range`, which has min, max and log, and may have `whole` or `labels`. */
function scale(title, range, more = {}) {
  const {min, max, log, whole, labels} = range;
  return {
    type: log ? 'logarithmic' : 'linear',
    min,
    max,
    title: {display: true, text: title, padding: 1},
    grid: {drawBorder: false, tickLength: 4},
    ticks: {
      maxRotation: 0,
      autoSkipPadding: 4,
      callback: (value) => labels ? figure(labels[value] ?? '').slice(0, 16) : figure(value, 10),
    },
    afterBuildTicks(axis) {
      const most = labels ? labels.length :
                            Math.max(4, axis.isHorizontal() ? axis.width / 55 : axis.height / 30);
      const ticks =
          (log && logTicks(min, max, most + 1)) || linearTicks(min, max, most, whole || labels);
      axis.ticks = ticks.map((value) => ({value}));
    },
    ...more,
  };
}

/** Round `values`, with a margin. */
function rangeOf(values, mayBeLog = false) {
  let [min, max] = extent(values);
  if (min > max) [min, max] = [0, 1];
  if (max - min <= 1e-9 * Math.abs(max)) {
    const half = Math.abs(max) / 2 || 1;
    [min, max] = [min - half, max + half];
  }
  const tight = {min, max, log: mayBeLog && min > 0 && max > 3 * min};
  return {min: valueAt(tight, -0.06), max: valueAt(tight, 1.06), log: tight.log};
}

/** Where there is no logarithm to tame them, a few runs that diverged are left off the top. */
function costRange(costs) {
  const range = rangeOf(costs, true);
  const [low] = extent(costs);
  if (low > 0 || costs.length < 5) return range;
  const usual = quantile(costs, 0.8) - low;
  return usual > 0 ? rangeOf(costs.filter((cost) => cost <= low + 30 * usual)) : range;
}

function parameterRange({min, max, log, step, choices}) {
  if (choices) return {min: -0.5, max: choices.length - 0.5, log: false, labels: choices};
  return {min, max, log, whole: step >= 1 && Number.isInteger(step)};
}

/** Where a parameter's value lies on its axis. The model gives a word by its place. */
function position({choices}, value) {
  if (!choices) return value;
  return typeof choices[0] === 'string' && typeof value === 'number' ? Math.round(value) :
      typeof value === 'string'                                      ? choices.indexOf(value) :
                                                                       nearest(choices, value);
}

function nearest(values, value) {
  const gaps = values.map((other) => Math.abs(other - value));
  return gaps.indexOf(extent(gaps)[0]);
}

function line(label, points, hue, more = {}) {
  return {
    label,
    data: points,
    showLine: true,
    borderColor: hue,
    backgroundColor: hue,
    borderWidth: 2,
    borderJoinStyle: 'round',
    pointRadius: 0,
    pointHitRadius: 0,
    ...more,
  };
}

const glyphs = {
  circle: '●',
  triangle: '▲',
  rectRot: '◆',
  crossRot: '✕',
  rect: '■',
  ring: '○'
};

/** Each point may have the number of its `trial`. */
function marks(label, points, hue, shape, more = {}) {
  const hollow = shape === 'ring';
  const size = points.length > 1500 ? 1.5 : points.length > 200 ? 2.5 : 3.5;
  return {
    label,
    data: points,
    glyph: glyphs[shape],
    pointStyle: hollow ? 'circle' : shape,
    pointRadius: shape === 'circle' ? size : size + 1.5,
    pointHoverRadius: 7,
    borderColor: hue,
    backgroundColor: hollow ? 'transparent' : hue,
    borderWidth: shape === 'crossRot' ? 2 :
        hollow                        ? 1.5 :
                                        0,
    clip: 8,
    ...more,
  };
}

/** The legend of those datasets that have a label and points. */
function drawKey(id, datasets) {
  const entries = new Map();
  for (const {label, data: points, glyph, borderDash, borderColor} of datasets) {
    if (!label || points?.length === 0) continue;
    const sign = element('b', {textContent: glyph ?? (borderDash ? '╍╍' : '━━')});
    sign.style.color = borderColor;
    entries.set(label, element('span', {}, sign, label));
  }
  byId(id).replaceChildren(...entries.values());
}

function describePoint({raw, dataset}) {
  const trial = state.overview.trials[raw.trial - 1];
  if (!trial) return `${dataset.label}: ${figure(raw.x)}, ${figure(raw.y, 3)}`;
  return [
    `Trial ${trial.trial}: ${trial.cost === null ? trial.status : `cost ${figure(trial.cost)}`}`,
    ...assignments(trial.parameters).slice(0, 8),
  ];
}

/** Lets a chart paint on its plotting area, beneath the data. */
const underlay = {
  id: 'underlay',
  beforeDatasetsDraw(chart) {
    if (!chart.paint) return;
    const {left, top, width, height} = chart.chartArea;
    chart.ctx.save();
    chart.ctx.beginPath();
    chart.ctx.rect(left, top, width, height);
    chart.ctx.clip();
    chart.paint(chart.ctx, chart);
    chart.ctx.restore();
  },
};

/** Draws in `box`, in place of what it held. */
function plot(box, description, {datasets, x, y, paint, type = 'scatter', options = {}}) {
  box.hidden = false;
  const canvas = box.querySelector('canvas') ?? box.appendChild(element('canvas'));
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', description);
  const trialOf = ([hit], chart) =>
      hit && chart.data.datasets[hit.datasetIndex].data[hit.index].trial;
  const settings = {
    animation: false,
    maintainAspectRatio: false,
    parsing: false,
    layout: {padding: {top: 6, right: 6}},
    interaction: {mode: 'nearest', intersect: true},
    scales: {x, y},
    plugins: {legend: {display: false}, tooltip: {callbacks: {label: describePoint}}},
    onHover: (event, hits, chart) => canvas.style.cursor = trialOf(hits, chart) ? 'pointer' : '',
    onClick: (event, hits, chart) => trialOf(hits, chart) && select(trialOf(hits, chart)),
    ...options,
  };
  const chart = Chart.getChart(canvas) ??
      new Chart(canvas, {type, data: {datasets: []}, options: settings, plugins: [underlay]});
  Object.assign(chart, {paint, options: settings});
  chart.data.datasets = datasets;
  chart.update();
}

/** Diagonal lines of these hues side by side, to fill with. */
function hatching(context, hues) {
  const tile = element('canvas', {width: 8, height: 8});
  const pen = tile.getContext('2d');
  hues.forEach((hue, place) => {
    pen.strokeStyle = hue;
    pen.beginPath();
    for (const shift of [-8, 0, 8]) {
      pen.moveTo(shift + 1.5 * place - 1, 9);
      pen.lineTo(shift + 1.5 * place + 9, -1);
    }
    pen.stroke();
  });
  return context.createPattern(tile, 'repeat');
}
