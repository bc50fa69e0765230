// The daemon's flame graphs as trees of frames, for the flame graph and the details.

/**
 * @typedef {object} Frame
 * @property {number} index In its graph; 0 is the whole.
 * @property {number} depth
 * @property {string} kind
 * @property {string} name
 * @property {number} totalUs
 * @property {number} selfUs
 * @property {number} offsetUs From the left edge of the whole.
 * @property {string} colour A class.
 * @property {?Frame} parent
 * @property {Frame[]} children Widest first.
 * @property {number} [from] Of a frame that stands for its parent's narrow children: the first of them.
 */

const NUMBERS_PER_FRAME = 5;

/** @type {Record<string, string | undefined>} */
const COLOURS_OF_KIND = {
  in_headers: 'phase-0',
  header: 'phase-0',
  template: 'phase-1',
  class: 'phase-1',
  function: 'phase-3',
  pass: 'phase-3',
};

/**
 * The back end has two phases, and linking runs functions and passes too, so these ask what they stand on.
 * @param {Frame} frame
 * @param {boolean} isBottomUp There, what a frame stands on says nothing of its phase.
 */
function colourOf({ kind, name, parent }, isBottomUp) {
  if (kind === 'phase') return phaseClass(name);
  const own = COLOURS_OF_KIND[kind];
  const inherits = !isBottomUp && parent && parent.kind !== 'class' && parent.colour !== 'neutral';
  return inherits && (!own || kind === 'function' || kind === 'pass') ? parent.colour : (own ?? 'neutral');
}

/** @param {string} root */
function flameBlocks(root) {
  return ['flame-names', `flame-${root}`];
}

/** Each frame of a graph, followed by those that stand on it. */
const flameOf = remembered((root) => {
  const [names, numbers] = flameBlocks(root).map(dataOf);
  /** @type {Frame[]} */
  const frames = [];
  /** @type {Frame[]} By depth. */
  const open = [];
  for (let at = 0; at < numbers.length; at += NUMBERS_PER_FRAME) {
    const [depth, kind, name, totalUs, selfUs] = numbers.slice(at, at + NUMBERS_PER_FRAME);
    const parent = depth ? open[depth - 1] : null;
    const before = parent?.children.at(-1);
    const offsetUs = before ? before.offsetUs + before.totalUs : (parent?.offsetUs ?? 0);
    /** @type {Frame} */
    const frame = {
      index: frames.length,
      depth,
      kind: about().kinds[kind],
      name: names[name],
      totalUs,
      selfUs,
      offsetUs,
      colour: '',
      parent,
      children: [],
    };
    frame.colour = colourOf(frame, root === 'bottom-up');
    if (parent?.kind === 'class' && !before && frame.kind === 'function') parent.colour = frame.colour;
    parent?.children.push(frame);
    open[depth] = frame;
    frames.push(frame);
  }
  return frames;
});

/**
 * From the whole to the node itself.
 * @template {{parent: ?T}} T
 * @param {T} node
 */
function lineageOf(node) {
  const lineage = [node];
  while (lineage[0].parent) lineage.unshift(lineage[0].parent);
  return lineage;
}

/** @param {{kind: string, name: string}} frame */
function briefLabel({ kind, name }) {
  if (kind === 'header' || kind === 'unit' || kind === 'directory') return baseName(name);
  return withoutArguments(name)
    .replace(/^std::(?=\w+(<|::))/, '')
    .replace(/ \S*\/(\S+:\d+:\d+)/, ' $1');
}

/**
 * @param {Frame} frame
 * @param {Frame} whole
 * @returns {[string, string]}
 */
function describeFrame({ name, totalUs, selfUs }, whole) {
  const own = selfUs && selfUs !== totalUs ? ` · ${formatTime(selfUs)} outside the frames below it` : '';
  return [name, `${formatTime(totalUs)} · ${formatShare(totalUs, whole.totalUs)} of all${own}`];
}

/**
 * Where an arrow key leads from a frame, or from a box of the treemap.
 * @template {{parent: ?T, children: T[]}} T
 * @param {T} frame
 * @param {string} key
 */
function walkFrames(frame, key) {
  if (key === 'ArrowUp') return frame.parent ?? undefined;
  return key === 'ArrowDown' ? frame.children[0] : neighbour(frame.parent?.children ?? [], frame, key);
}
