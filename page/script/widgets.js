// Small parts that several views share.

/**
 * @param {?string} title
 * @param {...(Child | Child[])} children
 */
function card(title, ...children) {
  return html('section', { class: 'card' }, title && html('h2', {}, title), ...children);
}

/**
 * Large figures in a row. One without a value is left out.
 * @param {[label: string, value: string | false, remark?: string][]} figures
 */
function tiles(figures) {
  const shown = figures.filter(([, value]) => value);
  return html(
    'dl',
    { class: 'tiles' },
    shown.map(([label, value, remark]) =>
      html(
        'div',
        { class: 'card' },
        html('dt', {}, label),
        html('dd', {}, html('span', {}, value), remark && html('small', {}, remark)),
      ),
    ),
  );
}

/**
 * One of several values for a setting.
 * @param {string} label
 * @param {[label: string, changes: Changes][]} options
 * @param {number} chosen
 */
function choices(label, options, chosen) {
  return html(
    'div',
    { class: 'choices', role: 'group', 'aria-label': label },
    options.map(([text, changes], i) =>
      html(
        'button',
        { id: `choice-${i}`, 'aria-pressed': String(i === chosen), click: () => goWith(changes) },
        text,
      ),
    ),
  );
}

/**
 * The position of the option that a setting names; the first for any other.
 * @param {unknown[]} options
 * @param {unknown} setting
 */
function chosenOf(options, setting) {
  return Math.max(0, options.indexOf(setting));
}

/**
 * Calls `search` with the present text, and again whenever that changes.
 * @param {string} label
 * @param {(text: string) => void} search
 */
function searchBox(label, search) {
  const { q = '' } = currentRoute().settings;
  const box = html('input', {
    id: 'search',
    type: 'search',
    value: q,
    placeholder: `${label}  ( / )`,
    'aria-label': label,
  });
  box.spellcheck = false;
  box.addEventListener('input', () => {
    noteInAddress({ q: box.value });
    search(box.value.trim());
  });
  search(q.trim());
  return box;
}

/**
 * Lines to paste. Where the browser refuses the clipboard, the button selects them.
 * @param {string} text
 */
function codeToCopy(text) {
  const code = html('pre', { tabindex: 0 }, text);
  const click = async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = 'Copied';
    } catch {
      getSelection()?.selectAllChildren(code);
      button.textContent = 'Selected';
    }
  };
  const button = html('button', { click, blur: () => (button.textContent = 'Copy') }, 'Copy');
  return html('div', { class: 'copyable' }, code, button);
}

/**
 * The class that gives an element a phase's colour.
 * @param {string} name
 */
function phaseClass(name) {
  return `phase-${about().phases.indexOf(name)}`;
}

/** @param {[label: string, colourClass: string][]} entries */
function legend(entries) {
  return html(
    'ul',
    { class: 'legend' },
    entries.map(([label, colour]) => html('li', {}, html('span', { class: `swatch ${colour}` }), label)),
  );
}

/** @returns {[string, string][]} The phases that this build has. */
function phaseLegendEntries() {
  return recordsOf(tableIn(replyOf('summary'), 'phases')).map(({ name }) => [name, phaseClass(name)]);
}

/** @param {Reply} reply */
function emptyView(reply) {
  return [html('section', { class: 'card empty' }, drawBlocks(reply.blocks))];
}

/**
 * @template T
 * @typedef {object} ChartSpec
 * @property {string} label
 * @property {Map<Element, T>} marks The element that stands for each item.
 * @property {T} first The item that is described until another is chosen.
 * @property {(item: T) => [name: string, figures: string]} describe
 * @property {(item: T, key: string) => T | undefined} move Where an arrow key leads.
 * @property {(item: T) => void} [open] For a click or Enter.
 * @property {() => void} [leave] For Escape.
 */

/**
 * Lets the mouse and the keyboard walk a chart's marks. Returns the line that describes the present one.
 * @template T
 * @param {HTMLElement} chart
 * @param {ChartSpec<T>} spec
 */
function inspector(chart, spec) {
  const line = html('div', { class: 'inspector', role: 'status' });
  const elements = new Map([...spec.marks].map(([element, item]) => [item, element]));
  let current = spec.first;

  /** @param {T | undefined} item */
  const choose = (item) => {
    if (item === undefined || !elements.has(item)) return;
    elements.get(current)?.classList.remove('current');
    current = item;
    elements.get(item)?.classList.add('current');
    const [name, figures] = spec.describe(item);
    refill(line, html('code', {}, name), html('span', {}, figures));
  };
  /** @param {Event} event */
  const itemOf = (event) => spec.marks.get(/** @type {Element} */ (event.target).closest('.mark') ?? chart);
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    if (event.altKey || !/^(Arrow|Enter|Escape)/.test(event.key)) return;
    event.preventDefault();
    if (event.key === 'Enter') spec.open?.(current);
    else if (event.key === 'Escape') spec.leave?.();
    else choose(spec.move(current, event.key));
    elements.get(current)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  };
  /** @param {Event} event */
  const click = (event) => {
    const item = itemOf(event);
    if (item !== undefined) spec.open?.(item);
  };

  furnish(
    chart,
    { id: 'chart', tabindex: 0, role: 'application', 'aria-label': spec.label, keydown, click },
    [],
  );
  chart.addEventListener('mousemove', (event) => itemOf(event) === current || choose(itemOf(event)));
  choose(current);
  return line;
}

/**
 * The item after `item` for the right and down arrows, else the one before.
 * @template T
 * @param {T[]} items
 * @param {T} item
 * @param {string} key
 */
function neighbour(items, item, key) {
  return items[items.indexOf(item) + (key === 'ArrowRight' || key === 'ArrowDown' ? 1 : -1)];
}

/** The pixels that a chart has inside a card. */
function chartWidth() {
  const probe = html('div');
  const holder = byId('main').appendChild(card(null, probe));
  const width = probe.clientWidth;
  holder.remove();
  return width;
}
