// Where the figures come from: the file itself, or the dashboard.

const token = new URLSearchParams(location.search).get('token');

/** The dashboard did not answer. */
class Silence extends Error {}

async function post(name, body, seconds) {
  try {
    const reply = await fetch(name, {
      method: 'POST',
      headers: {Authorization: `Bearer ${token}`},
      body,
      signal: AbortSignal.timeout(1000 * seconds),
    });
    return {status: reply.status, text: await reply.text()};
  } catch {
    throw new Silence('the dashboard does not answer');
  }
}

/** `seconds` is for each exchange, of which a slow call takes many. */
async function call(name, params = {}, seconds = 30) {
  if (state.closed && name !== 'part') throw new Silence('the dashboard has closed');
  let {status, text} = await post(name, JSON.stringify(params), seconds);
  while (status === 202) ({status, text} = await post('ticket', text, seconds));
  if (status === 401) throw new Silence('the dashboard was restarted, at a new address');
  if (status !== 200) throw new Error(text.startsWith('{') ? JSON.parse(text).message : text);
  return JSON.parse(text);
}

const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/** Work that is done again whenever it is asked for, but never twice at once. */
class Feed {
  constructor(work) {
    this.work = work;
    this.wanted = false;
    this.running = null;
    this.restedAt = 0;
  }

  /** Unless it is `urgent`, it rests twice as long as it last took, to spare the rig's computer. */
  request(urgent = false) {
    this.wanted = true;
    if (urgent) this.restedAt = 0;
    this.running ??= this.run().finally(() => this.running = null);
    return this.running;
  }

  async run() {
    while (this.wanted) {
      while (performance.now() < this.restedAt) await sleep(20);
      this.wanted = false;
      const began = performance.now();
      this.restedAt = Infinity;
      try {
        await this.work();
      } finally {
        this.restedAt = Math.min(this.restedAt, 3 * performance.now() - 2 * began);
      }
    }
  }
}

const episodes = new Map();

/** A trial's signals by name, and its times; null if there are none to be had. */
async function episodeOf(number) {
  const trial = state.overview.trials[number - 1];
  const key = `${number} ${trial?.attempts} ${trial?.status}`;
  if (!episodes.has(key)) {
    const signals = data.live ? await call('episode', {trial: number}) : data.episodes[number - 1];
    if (episodes.size > 50) episodes.clear();
    episodes.set(key, signals ? unpackEpisode(signals) : null);
  }
  return episodes.get(key);
}

function unpackEpisode([times, ...signals]) {
  const byName = (partOf) => new Map(signals.map((one) => [one.name, partOf(one)]));
  return {times: unpack(times), signals: byName(unpack), lapses: byName((one) => one.lapses ?? [])};
}

/** How many steps the slider has. A dashboard has one for each trial. */
const stepCount = () => data.live ? state.overview.trials.length : data.frames.length;

function frameAt(step, sections) {
  return data.live ? call('frame', {after: step + 1, sections}) : data.frames[step];
}

/** The places of the parameters that a map can be had for. */
function mappable() {
  if (data.live) return state.overview.axes.map((_, place) => place);
  const pairs = (data.frames.at(-1)?.sections ?? []).filter((one) => one.parameters.length === 2);
  return [...new Set(pairs.flatMap((one) => one.parameters))].sort((a, b) => a - b);
}
