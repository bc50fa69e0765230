// The flame graph. It hangs from the top, so that the whole and the phases are in sight first.

const FLAME_ROOTS = [
  { id: 'phase', label: 'By phase' },
  { id: 'dir', label: 'By directory' },
  { id: 'namespace', label: 'By namespace' },
  { id: 'bottom-up', label: 'Bottom-up' },
];
const NARROWEST_FRAME_PX = 1.5;
const NARROWEST_LABEL_PX = 28;
const LABEL_CHARACTER_PX = 6.8;

/**
 * @param {Frame} frame
 * @param {Frame} zoomed
 * @param {number} chartPx
 */
function drawFrame(frame, zoomed, chartPx) {
  const isOuter = frame.depth < zoomed.depth;
  const left = isOuter ? 0 : (frame.offsetUs - zoomed.offsetUs) / zoomed.totalUs;
  const width = isOuter || frame === zoomed ? 1 : frame.totalUs / zoomed.totalUs;
  const room = (width * chartPx) / LABEL_CHARACTER_PX;
  const label =
    width * chartPx < NARROWEST_LABEL_PX ? '' : frame.name.length <= room ? frame.name : briefLabel(frame);
  const time = formatTime(frame.totalUs);
  return html(
    'div',
    {
      class: `mark frame ${frame.colour} is-${frame.kind}${isOuter ? ' outer' : ''}${label ? ' labelled' : ''}`,
      style: `--depth:${frame.depth};left:${100 * left}%;width:${100 * width}%`,
    },
    label,
    label && label.length + time.length + 4 <= room && html('small', {}, time),
  );
}

/**
 * The frames that are wide enough to see, with those that lead to the zoomed one.
 * @param {Frame} zoomed
 * @param {number} chartPx
 */
function visibleFrames(zoomed, chartPx) {
  const leastUs = (zoomed.totalUs * NARROWEST_FRAME_PX) / chartPx;
  const frames = lineageOf(zoomed);
  for (let i = zoomed.depth; i < frames.length; i++)
    frames.push(...frames[i].children.filter((child) => child.totalUs >= leastUs));
  return frames;
}

/**
 * Lights up the frames whose names hold `text`, and says how much of the width they cover.
 * @param {Frame[]} graph
 * @param {Map<Element, Frame>} marks
 * @param {string} text
 */
function highlight(graph, marks, text) {
  const part = text.toLowerCase();
  const matches = new Set(
    text ? graph.filter((frame) => frame.name.toLowerCase().includes(part) || isNameOf(frame, text)) : [],
  );
  for (const [element, frame] of marks) {
    element.classList.toggle('match', matches.has(frame));
    element.classList.toggle('faded', text !== '' && !matches.has(frame));
  }
  let coveredUs = 0;
  let coveredUntilUs = 0;
  for (const { offsetUs, totalUs } of matches) {
    if (offsetUs < coveredUntilUs) continue;
    coveredUs += totalUs;
    coveredUntilUs = offsetUs + totalUs;
  }
  if (!matches.size) return text ? 'No frame matches' : '';
  return `${formatCount(matches.size)} ${matches.size === 1 ? 'frame' : 'frames'} · ${formatTime(coveredUs)} · ${formatShare(coveredUs, graph[0].totalUs)}`;
}

/** @param {Frame} frame */
function detailLink({ kind, name }) {
  const hasDetail = Object.hasOwn(RANKINGS, `${kind}s`) && !name.endsWith('…');
  return hasDetail && html('a', { href: linkToDetail(kind, name) }, `About this ${kind}`);
}

/** @param {Settings} settings */
function flameView(settings) {
  const chosen = Math.max(
    0,
    FLAME_ROOTS.findIndex(({ id }) => id === settings.root),
  );
  const graph = flameOf(FLAME_ROOTS[chosen].id);
  const zoomed = graph[Number(settings.zoom)] ?? graph[0];
  const chartPx = chartWidth();
  const frames = visibleFrames(zoomed, chartPx);
  const marks = new Map(frames.map((frame) => [drawFrame(frame, zoomed, chartPx), frame]));
  const chart = html('div', { class: 'flame', style: `--depth:${frames[frames.length - 1].depth + 1}` }, [
    ...marks.keys(),
  ]);
  const found = html('span', { class: 'quiet', id: 'found', role: 'status' });
  const line = inspector(chart, {
    label: 'Flame graph. Arrow keys move, Enter zooms in, Escape zooms out.',
    marks,
    first: zoomed,
    describe: describeFrame,
    move: walkFrames,
    open: (frame) => goWith({ zoom: frame.index }),
    leave: () => goWith({ zoom: zoomed.parent?.index }),
  });
  const toolbar = html(
    'div',
    { class: 'toolbar' },
    choices(
      'Root',
      FLAME_ROOTS.map(({ id, label }) => [label, { root: id, zoom: undefined }]),
      chosen,
    ),
    searchBox('Search frames', (text) => (found.textContent = highlight(graph, marks, text))),
    found,
    html('span', { class: 'spacer' }),
    detailLink(zoomed),
    zoomed.parent && html('button', { click: () => goWith({ zoom: undefined }) }, 'Reset zoom'),
  );
  return [
    card(
      null,
      toolbar,
      line,
      chart,
      legend([...phaseLegendEntries(), ['smaller frames, or in no span', 'neutral is-rest']]),
      html(
        'p',
        { class: 'quiet' },
        'Click a frame to zoom in. Arrow keys move, Enter zooms in, Escape zooms out.',
      ),
    ),
  ];
}
