// The first view: where the time goes, and what to do about it.

/** @param {Reply} summary */
function summaryTiles({ facts }) {
  const timeline = replyOf('timeline').facts;
  const totalUs = Number(facts.total_us);
  /** @param {Cell | undefined} us */
  const time = (us) => Boolean(us) && formatTime(Number(us));
  return tiles([
    ['Compile time', formatTime(totalUs)],
    [
      'Units',
      formatCount(Number(facts.units)),
      facts.compiles === facts.units ? '' : `in ${formatCount(Number(facts.compiles))} compiles`,
    ],
    ['Front end', time(facts.frontend_us), formatShare(Number(facts.frontend_us), totalUs)],
    ['Back end', time(facts.backend_us), formatShare(Number(facts.backend_us), totalUs)],
    ['Linking', time(facts.link_us)],
    [
      'Wall time',
      !about().is_partial && time(timeline.wall_us),
      `on ${fixed(Number(timeline.busy_cores), 1)} cores`,
    ],
  ]);
}

/** @param {Table} phases */
function phasesCard(phases) {
  const parts = recordsOf(phases).map(({ name, total_us: us }) =>
    html('span', { class: phaseClass(name), style: `flex-grow:${us}`, title: `${name}: ${formatTime(us)}` }),
  );
  return card(
    'Where the time goes',
    html('a', { class: 'phase-bar', href: linkTo('flame'), 'aria-label': 'Open the flame graph' }, parts),
    drawTable(phases),
  );
}

/** @param {Block} block */
function isRemark({ kind }) {
  return kind === 'note' || kind === 'hint';
}

/**
 * Several answers may make the same remark.
 * @param {Block[]} blocks
 */
function remarksCard(blocks) {
  const remarks = new Map(blocks.filter(isRemark).map((block) => [JSON.stringify(block), block]));
  return remarks.size > 0 && card('About these figures', drawBlocks([...remarks.values()]));
}

/** Each piece of advice folds up to its title, and the best one is open. */
function adviceCard() {
  const section = card('What to do');
  /** @type {HTMLElement} */
  let holder = section;
  for (const block of replyOf('advice').blocks.filter((block) => !isRemark(block))) {
    if (block.kind === 'title') {
      const isFirst = !section.querySelector('details');
      holder = section.appendChild(
        html('details', { open: isFirst && 'open' }, html('summary', {}, block.text)),
      );
    } else {
      furnish(holder, {}, drawBlocks([block]));
      if (block.kind === 'code') holder = section;
    }
  }
  return section.childElementCount > 1 && section;
}

function summaryView() {
  const summary = replyOf('summary');
  const phases = tableIn(summary, 'phases');
  if (!phases) return emptyView(summary);
  const headers = tableIn(summary, 'top_headers');
  const others = summary.blocks.filter((block) => block !== phases && block !== headers);
  return [
    summaryTiles(summary),
    html('div', { class: 'columns' }, phasesCard(phases), tableCards(headers ? [headers] : [])),
    adviceCard(),
    html('div', { class: 'columns' }, tableCards(others)),
    remarksCard([...summary.blocks, ...replyOf('advice').blocks]),
  ];
}
