// The table of trials, a page at a time.

const pageRows = 25;
const listing = {
  column: 'trial',
  descending: false,
  page: 0
};
const origins = {
  start: 'the start',
  manual: 'chosen by hand',
  imported: 'imported',
  confirm: 'confirming'
};

function remarksOn(trial) {
  return [
    trial.trial === bestTrial() && 'recommended',
    trial.excluded && (trial.exclusion ? `excluded: ${trial.exclusion}` : 'excluded'),
    origins[trial.origin],
    isOutside(trial) && 'outside the ranges',
    trial.worker && `by ${trial.worker}`,
    trial.reason,
    trial.note,
  ].filter(Boolean)
      .join('; ');
}

function columnsOf(trials) {
  const group = (key, names) => [...names].map(
      (name) => ({
        id: `${key}.${name}`,
        name,
        valueOf: (trial) => Object.hasOwn(trial[key], name) ? trial[key][name] : null,
      }));
  const own = (name, className) => ({id: name, name, className, valueOf: (trial) => trial[name]});
  return [
    own('trial'),
    own('status', 'words status'),
    own('cost', 'cost'),
    ...group('parameters', state.overview.axes.map(({name}) => name)),
    ...group('metrics', new Set(trials.flatMap(({metrics}) => Object.keys(metrics)))),
    {
      id: 'remarks',
      name: 'remarks',
      className: 'words remarks',
      valueOf: (trial) => remarksOn(trial) || null
    },
  ];
}

/** Trials with no value come last, either way. */
function sorted(trials, {valueOf}) {
  const sign = listing.descending ? -1 : 1;
  return trials.map((trial) => [valueOf(trial), trial])
      .sort(([a], [b]) => (a === null) - (b === null) || sign * ((a > b) - (a < b)))
      .map(([, trial]) => trial);
}

function heading({id, name, className = ''}) {
  const onclick = () => {
    Object.assign(
        listing, {column: id, descending: listing.column === id && !listing.descending, page: 0});
    drawTable();
    byId('trials').querySelector('[aria-sort] button').focus();
  };
  const cell = element('th', {scope: 'col', className}, element('button', {onclick}, name));
  if (listing.column === id)
    cell.setAttribute('aria-sort', listing.descending ? 'descending' : 'ascending');
  return cell;
}

function rowOf(trial, columns) {
  const cells = columns.map(({id, className = '', valueOf, digits}) => {
    const text = figure(valueOf(trial) ?? (id === 'remarks' ? '' : null), digits);
    return element(
        'td', {className}, id === 'trial' ? element('button', {className: 'link'}, text) : text);
  });
  if (data.live) {
    const onclick = (event) => {
      event.stopPropagation();
      toggleExclusion(trial);
    };
    const button = element('button', {onclick}, trial.excluded ? 'Include' : 'Exclude');
    cells.push(element('td', {}, trial.status !== 'running' && button));
  }
  const className = [
    trial.trial === bestTrial() && 'best',
    trial.trial === state.selected && 'selected',
    (hasFailed(trial) || trial.status === 'error') && 'failed',
    trial.excluded && 'excluded',
  ].filter(Boolean).join(' ');
  return element('tr', {className, onclick: () => select(trial.trial)}, ...cells);
}

function drawTable() {
  const {trials} = state.overview;
  const columns = columnsOf(trials).map(
      (column) => ({
        ...column,
        digits: column.id === 'remarks' ? 0 : digitsFor(trials.map(column.valueOf))
      }));
  const first = listing.page * pageRows;
  const rows = sorted(trials, columns.find(({id}) => id === listing.column) ?? columns[0])
                   .slice(first, first + pageRows);
  byId('list').hidden = trials.length === 0;
  byId('pager').hidden = trials.length <= pageRows;
  byId('previous').disabled = first === 0;
  byId('next').disabled = first + pageRows >= trials.length;
  say('rows-shown',
      `${first + 1} to ${first + rows.length} of ${trials.length.toLocaleString('en')}`);
  // A row that is replaced under the pointer would swallow a click.
  if (!changed('table', [rows, columns, listing, bestTrial(), state.selected])) return;
  byId('trials').replaceChildren(
      element('thead', {}, element('tr', {}, ...columns.map(heading), data.live && element('th'))),
      element('tbody', {}, ...rows.map((trial) => rowOf(trial, columns))));
}

for (const [id, move] of [['previous', -1], ['next', 1]]) {
  byId(id).onclick = () => {
    listing.page += move;
    drawTable();
  };
}
