// The model's sections and p_min, as fields over the unit square that a chart can paint.

/** Pixels to a side. */
const resolution = 120;
const centres = Array.from({length: resolution}, (_, i) => (i + 0.5) / resolution);

/** Each a ramp of even steps in lightness, so that it reads without its hues. */
const ramps = {
  cost: ['#fbe92a', '#6fcb57', '#21968b', '#365d8d', '#440f5f'],
  amount: ['#f6f9fc', '#b4d3ea', '#5ba3d0', '#2368ac', '#0b2c63'],
  darkAmount: ['#161d25', '#1c4470', '#2f7fc0', '#86c2ec', '#eef7ff'],
};

/** For each pixel along an axis: the nodes on either side, and the weight of the second. */
function neighbours(axis, nodes) {
  const range = parameterRange(axis);
  const shares = nodes.map((node) => shareOf(range, position(axis, node)));
  return centres.map((share) => {
    const after = shares.findIndex((other) => other >= share);
    const second = after < 0 ? shares.length - 1 : after;
    const first = Math.max(second - 1, 0);
    const weight = clamp((share - shares[first]) / (shares[second] - shares[first]) || 0, 0, 1);
    return {first, second, weight: axis.choices ? Math.round(weight) : weight};
  });
}

const between = ({first, second, weight}, valueOf) =>
    (1 - weight) * valueOf(first) + weight * valueOf(second);

/** The section over the parameters at `places`, with each layer as a value for each pixel. */
function sectionOver(frame, places) {
  const section = frame.sections.find(
      ({parameters}) =>
          parameters.length === places.length && places.every((p) => parameters.includes(p)));
  if (!section) return null;
  const [across, up] = places.map((place) => {
    const own = section.parameters.indexOf(place);
    return {
      pixels: neighbours(state.overview.axes[place], section.nodes[own]),
      stride: own === 0 ? 1 : section.nodes[0].length,
    };
  });
  const layer = (packed) => {
    const [into, back] = packed.log ? [Math.log, Math.exp] : [Number, Number];
    const values = unpack(packed).map(into);
    const row = (offset) => (x) => between(x, (i) => values[offset + i * across.stride]);
    if (values.length === 0) return null;
    if (!up) return across.pixels.map(row(0)).map(back);
    return up.pixels.flatMap(
        (y) => across.pixels.map((x) => back(between(y, (j) => row(j * up.stride)(x)))));
  };
  return Object.fromEntries(['mean', 'low', 'high', 'unstable', 'infeasible', 'worth'].map(
      (name) => [name, layer(section[name])]));
}

/** For each possible minimum, its chance spread along one axis, by Silverman's rule. */
function spreads(axis, places, chances) {
  const range = parameterRange(axis);
  const shares = unpack(places).map((place) => shareOf(range, position(axis, place)));
  const mean = (valueOf) => shares.reduce((sum, share, i) => sum + chances[i] * valueOf(share), 0);
  const centre = mean(Number);
  const count = 1 / chances.reduce((sum, chance) => sum + chance ** 2, 0);
  const width =
      clamp(0.9 * Math.sqrt(mean((share) => (share - centre) ** 2)) * count ** -0.2, 0.012, 0.07);
  return shares.map((share) => {
    const weights = centres.map(
        (at) => axis.choices ?
            Number(Math.abs(at - share) <= Math.max(0.5 / axis.choices.length, 0.5 / resolution)) :
            Math.exp(-0.5 * ((at - share) / width) ** 2));
    const total = weights.reduce((a, b) => a + b);
    return weights.map((weight) => weight / total);
  });
}

/** The chance that the minimum lies in each pixel, whatever the other parameters are there. */
function minimumOver({minima}, places) {
  const chances = unpack(minima.chances);
  const [across, up] =
      places.map((place) => spreads(state.overview.axes[place], minima.places[place], chances));
  const field = new Array(resolution ** places.length).fill(0);
  chances.forEach((chance, i) => (up ? up[i] : [1]).forEach((weight, row) => {
    if (weight < 1e-6) return;
    for (let x = 0; x < resolution; ++x)
      field[row * resolution + x] += chance * weight * across[i][x];
  }));
  return field;
}

/**
 * An image of a field, whose first row is at the bottom. `colourOf` gives red, green, blue, alpha.
 */
function imageOf(field, colourOf) {
  const rows = field.length / resolution;
  const pixels = new ImageData(resolution, rows);
  field.forEach((value, i) => {
    const row = rows - 1 - Math.floor(i / resolution);
    pixels.data.set(colourOf(value), 4 * (row * resolution + i % resolution));
  });
  const image = element('canvas', {width: resolution, height: rows});
  image.getContext('2d').putImageData(pixels, 0, 0);
  return image;
}

function shading(ramp, range) {
  const stops = ramp.map(channels);
  return (value) => {
    const place = clamp(shareOf(range, Math.max(value, range.min)) || 0, 0, 1) * (stops.length - 1);
    const first = Math.min(Math.floor(place), stops.length - 2);
    const pair = {first, second: first + 1, weight: place - first};
    return [...[0, 1, 2].map((channel) => between(pair, (stop) => stops[stop][channel])), 255];
  };
}

/** Where the model knows nothing a chance is about a half, which is not yet a belief. */
const believed = (chance) => chance > 0.7;

const hazards = [
  {layer: 'unstable', label: 'thought unstable', hue: 'red', glyph: '▨', mirrored: false},
  {
    layer: 'infeasible',
    label: 'thought to miss a constraint',
    hue: 'orange',
    glyph: '▧',
    mirrored: true
  },
];

/** Paints `image`, if there is one, and hatches the section's hazards. */
function painter(image, section) {
  const masks =
      hazards.filter(({layer}) => section[layer])
          .map(
              (hazard) =>
                  [hazard,
                   imageOf(section[hazard.layer], (chance) => [0, 0, 0, 255 * believed(chance)])]);
  return (context, {chartArea: {left, top, width, height}}) => {
    if (image) context.drawImage(image, left, top, width, height);
    if (width < 1 || height < 1) return;
    for (const [{hue, mirrored}, mask] of masks) {
      const veil = element('canvas', {width, height});
      const pen = veil.getContext('2d');
      const hues = image ? [colour(hue), translucent(colour('card'), 0.6)] :
                           [translucent(colour(hue), 0.45)];
      const pattern = hatching(pen, hues);
      pattern.setTransform({a: mirrored ? -1 : 1});
      pen.fillStyle = pattern;
      pen.fillRect(0, 0, width, height);
      pen.globalCompositeOperation = 'destination-in';
      pen.drawImage(mask, 0, 0, width, height);
      context.drawImage(veil, left, top);
    }
  };
}
