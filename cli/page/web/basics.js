// Elements, numbers and the page's state. The build joins the scripts into one module.

const data = JSON.parse(document.getElementById('data').textContent);

/** What the sections are drawn from. Each part is replaced whole. */
const state = {
  status: null,
  overview: null,
  answer: null,
  frame: null,     // the model at the slider's step
  live: null,      // the episode that is arriving
  selected: null,  // a trial's number
  connected: false,
  closed: false,
  clock: 0,  // the dashboard's, at the last pulse
};

const byId = (id) => document.getElementById(id);

/** A child that is a string becomes a text node. Nothing on this page is ever parsed as HTML. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Shows the element with `text`, or hides it if there is none. */
function say(id, text) {
  // To write the same again would have a screen reader repeat it, and would drop a selection.
  if (byId(id).textContent !== (text || '')) byId(id).textContent = text || '';
  byId(id).hidden = !text;
}

const lastInputs = new Map();

/** Whether `inputs` differ from those of the last call under this name. */
function changed(name, inputs) {
  const text = JSON.stringify(inputs);
  const differs = lastInputs.get(name) !== text;
  lastInputs.set(name, text);
  return differs;
}

function figure(value, digits = 4) {
  if (typeof value === 'string') return value;
  if (!Number.isFinite(value)) return '–';
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 1e7) return String(value);
  const rounded = Number(value.toPrecision(digits));
  return size < 1e-4 || size >= 1e7 ? rounded.toExponential().replace('+', '') : String(rounded);
}

const percent = (share) => `${figure(100 * share, share >= 1 ? 3 : 2)}%`;
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const sentence = (text) => `${text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase())}.`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const assignments = (values, digits) =>
    Object.entries(values).map(([name, value]) => `${name} = ${figure(value, digits)}`);

/** The lowest and the highest of those that are finite. */
function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return [low, high];
}

/** Enough significant digits to tell these values apart. */
function digitsFor(values, least = 4) {
  const [low, high] = extent(values);
  const shared = Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low));
  return high > low ? clamp(Math.floor(shared) + least, least, 12) : least;
}

function interval({mean, low, high}, textOf) {
  const bound = (value) =>
      Math.abs(value) > 1e6 * Math.abs(mean) && mean !== 0 ? 'unbounded' : textOf(value);
  return `${bound(low ?? Infinity)} to ${bound(high ?? Infinity)}`;
}

function quantile(values, share) {
  return Float64Array.from(values).sort()[Math.round(share * (values.length - 1))];
}

/** The value that lies `share` of the way from `min` to `max`, and the reverse. */
const valueAt = ({min, max, log}, share) =>
    log ? min * (max / min) ** share : min * (1 - share) + max * share;
const shareOf = ({min, max, log}, value) =>
    log ? Math.log(value / min) / Math.log(max / min) : (value - min) / (max - min);

const base64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

/** See packing.hpp. */
function unpack({low, high, log, digits, codes}) {
  const missing = 64 ** digits - 1;
  return Array.from({length: codes.length / digits}, (_, place) => {
    let code = 0;
    for (let i = 0; i < digits; ++i) code = 64 * code + base64.indexOf(codes[place * digits + i]);
    return code === missing ? NaN : valueAt({min: low, max: high, log}, code / (missing - 1));
  });
}

const hasFailed = (trial) => trial.status === 'unstable' || trial.status === 'abandoned';
const hasCost = (trial) => trial.cost !== null && !trial.excluded;
const costDigits = (least) =>
    digitsFor(state.overview?.trials.filter(hasCost).map(({cost}) => cost) ?? [], least);
const isOutside = ({parameters}) => state.overview.axes.some(
    ({name, min, max}) => parameters[name] < min || parameters[name] > max);
const bestTrial = () => state.answer?.best?.trial ?? null;
