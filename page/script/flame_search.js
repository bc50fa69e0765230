// Searching the flame graph. A graph keeps only its widest frames, so the totals come from the rankings.

const SEARCHED_LISTS = ['headers', 'templates', 'functions', 'passes'];
const EXACTLY_SEARCHED_LISTS = [
  'units',
  'links',
  ...SEARCHED_LISTS,
  'templates-template',
  'functions-template',
];

/**
 * Lights up the frames that match, and marks those that hide one among their narrow children.
 * @param {Frame[]} graph
 * @param {Map<Element, Frame>} marks
 * @param {?Frame[]} found Null when there is no search.
 */
function highlight(graph, marks, found) {
  const matches = new Set(found);
  const holders = new Set(found?.flatMap(lineageOf).map(({ index }) => index));
  for (const [element, { index, from }] of marks) {
    const hidesMatch = graph[index].children.some(
      (child) => child.index >= (from ?? Infinity) && holders.has(child.index),
    );
    const isMatch = !from && matches.has(graph[index]);
    element.classList.toggle('match', isMatch);
    element.classList.toggle('hides-match', hidesMatch);
    element.classList.toggle('faded', found !== null && !isMatch);
  }
}

/**
 * The width that frames cover, with those inside others counted once.
 * @param {Frame[]} frames In the graph's order.
 */
function coveredUs(frames) {
  let [sumUs, untilUs] = [0, 0];
  for (const { offsetUs, totalUs } of frames)
    if (offsetUs >= untilUs) [sumUs, untilUs] = [sumUs + totalUs, offsetUs + totalUs];
  return sumUs;
}

/**
 * A template's member can have time both as a template and as a function.
 * @param {string} name
 * @returns {Child[]} Empty unless a ranking has just this name.
 */
function totalsOfName(name) {
  const lists = EXACTLY_SEARCHED_LISTS.map(listOf).filter((list) => list.positionsByName.has(name));
  const viewOf = (/** @type {List} */ { id }) => id.split('-')[0];
  const totals = groupsOf(lists, viewOf).flatMap(([list]) => {
    const times = (list.positionsByName.get(name) ?? []).map((i) =>
      formatTime(figureOf(list, i, 'total_us')),
    );
    const words = `${times.join(' and ')} for this ${LISTS[viewOf(list)].noun}`;
    return [' · ', html('a', { href: linkToRow(list.id, name) }, words)];
  });
  return totals.length ? ['In the whole build: ', ...totals.slice(1)] : [];
}

/**
 * Self times, as only those add up. They are what a ranking with this PATTERN ends with.
 * @param {string} text
 * @returns {Child[]}
 */
function totalsOfMatches(text) {
  const matches = nameMatcher(text);
  const totals = SEARCHED_LISTS.map(listOf).flatMap((list) => {
    const positions = list.names.flatMap((name, i) => (matches(name) ? [i] : []));
    const selfUs = positions.reduce((sum, i) => sum + figureOf(list, i, 'self_us'), 0);
    const words = `${formatTime(selfUs)} in ${formatPlural(positions.length, LISTS[list.id].noun)}`;
    const lack = list.leftOut
      ? `${formatPlural(list.leftOut, LISTS[list.id].noun)} left out and not searched`
      : '';
    if (!positions.length) return lack ? [' · ', lack] : [];
    return [' · ', html('a', { href: linkToList(list.id, { q: text }) }, words), lack && ` (${lack})`];
  });
  return totals.length ? ['Self time in the whole build: ', ...totals.slice(1)] : [];
}

/**
 * A whole name finds only itself.
 * @param {Frame[]} graph
 * @param {Map<Element, Frame>} marks
 * @param {string} text
 * @returns {Child[]} What was found.
 */
function searchFlame(graph, marks, text) {
  const exact = totalsOfName(text);
  const matches = exact.length
    ? (/** @type {string} */ name) => name === text
    : remembered(nameMatcher(text));
  const found = graph.filter(({ name }) => matches(name));
  highlight(graph, marks, found);
  const lit = found.length
    ? `${formatPlural(found.length, 'frame')}, ${formatTime(coveredUs(found))} wide`
    : 'no frame';
  const rests = graph.filter(({ kind }) => kind === 'rest');
  const lack = ` ${formatShare(coveredUs(rests), graph[0].totalUs)} of the graph is in frames too small to keep, which cannot be lit.`;
  return [
    html('p', { id: 'totals' }, exact.length ? exact : totalsOfMatches(text)),
    html('p', { id: 'lit', class: 'quiet' }, `Lit in this graph: ${lit}.`, rests.length > 0 && lack),
  ];
}

/**
 * The search box, and the place where it says what it found.
 * @param {Frame[]} graph
 * @param {Map<Element, Frame>} marks
 */
function flameSearch(graph, marks) {
  const found = html('div', { id: 'found', role: 'status' });
  let latest = '';
  const box = searchBox('Search frames', async (text) => {
    latest = text;
    if (text) await unpack(EXACTLY_SEARCHED_LISTS);
    if (text !== latest) return;
    if (!text) highlight(graph, marks, null);
    refill(found, text ? searchFlame(graph, marks, text) : []);
    found.dataset.text = text;
  });
  return { box, found };
}
