// The trend over commits.

const TREND_PLOT = { left: 80, right: 32, top: 12, bottom: 28, height: 260 };
const TREND_LABEL_PX = 80;

/** @param {Record<string, any>} point */
function pointName({ commit, build }) {
  return commit ? commit.slice(0, 7) : `@${build}`;
}

/**
 * @param {Record<string, any>} point
 * @returns {[string, string]}
 */
function describePoint(point) {
  const change = point.delta_us ? ` · ${formatCell(point.delta_us, 'time_change')}` : '';
  return [`${pointName(point)} ${point.subject ?? ''}`, formatTime(point.total_us) + change];
}

/**
 * The axis starts at zero, so that noise looks like noise.
 * @param {Record<string, any>[]} points Oldest first.
 */
function trendChart(points) {
  const { left, right, top, bottom, height } = TREND_PLOT;
  const width = chartWidth();
  const mostUs = 1.1 * Math.max(1, ...points.map((point) => point.total_us));
  const pitch = (width - left - right) / points.length;
  const xOf = (/** @type {number} */ i) => left + (i + 0.5) * pitch;
  const yOf = (/** @type {number} */ us) => top + (height - top - bottom) * (1 - us / mostUs);

  const grid = timeTicks(mostUs, 5).flatMap((us) => [
    svg('line', { x1: left, x2: width - right, y1: yOf(us), y2: yOf(us) }),
    svg('text', { x: left - 8, y: yOf(us) + 4, 'text-anchor': 'end' }, formatTick(us)),
  ]);
  const labels = points.map(
    (point, i) =>
      i % Math.ceil(TREND_LABEL_PX / pitch) === 0 &&
      svg('text', { x: xOf(i), y: height - 8, 'text-anchor': 'middle' }, pointName(point)),
  );
  const marks = new Map(
    points.map((point, i) => [
      svg(
        'g',
        { class: `mark ${point.changed ? (point.delta_us > 0 ? 'worse' : 'better') : ''}` },
        svg('rect', { x: xOf(i) - pitch / 2, y: top, width: pitch, height: height - top - bottom }),
        svg('circle', { cx: xOf(i), cy: yOf(point.total_us), r: point.changed ? 6 : 4 }),
      ),
      point,
    ]),
  );
  const course = svg('polyline', {
    points: points.map((point, i) => `${xOf(i)},${yOf(point.total_us)}`).join(' '),
  });
  const chart = html(
    'div',
    { class: 'trend' },
    svg('svg', { width, height }, grid, labels, course, [...marks.keys()]),
  );
  const line = inspector(chart, {
    label: 'Trend. Arrow keys move between commits.',
    marks,
    first: points[points.length - 1],
    describe: describePoint,
    move: (point, key) => neighbour(points, point, key),
  });
  return [
    line,
    chart,
    legend([
      ['slower than its ancestor', 'worse'],
      ['faster', 'better'],
    ]),
  ];
}

async function trendView() {
  await unpack(['trend', ...LISTS_OF_FILES]);
  const reply = replyOf('trend');
  const points = recordsOf(tableIn(reply, 'rows'));
  if (!points.length) return emptyView(reply);
  const linkCode = (/** @type {string} */ code) => linkIfListed(LISTS_OF_FILES, withoutLine(code));
  return [
    points.length > 1 && card("The whole project's compile time over commits", trendChart(points)),
    card(
      null,
      drawBlocks(
        reply.blocks.filter(({ kind }) => kind !== 'title'),
        { linkCode },
      ),
    ),
  ];
}
