// Back and Forward return to a view as it was left: its elements are kept, with the scrolling and the focus.

/**
 * @typedef {object} Visit
 * @property {string} page Views that differ only in order, zoom or the like are one page.
 * @property {Node[]} nodes
 * @property {number} width Of the window.
 * @property {number} top
 * @property {{left: number, middle: number}[]} scrolls Of each scroller; `middle` is a part of its length.
 * @property {?HTMLElement} focused
 */

const KEPT_VISITS = 30;

/** @type {Map<number, Visit>} By entry of the browser's history. */
const visits = new Map();

/** @returns {number} */
function historyEntry() {
  if (!history.state?.entry) history.replaceState({ entry: Math.random() }, '');
  return history.state.entry;
}

function scrollers() {
  return [...byId('main').querySelectorAll('.scroller')];
}

/**
 * Remembers what is on the screen.
 * @returns {Visit}
 */
function leaveVisit() {
  const main = byId('main');
  const focused = document.activeElement;
  const visit = {
    page: main.dataset.page ?? '',
    nodes: [...main.childNodes],
    width: Number(main.dataset.width),
    top: scrollY,
    scrolls: scrollers().map(({ scrollLeft, clientWidth, scrollWidth }) => ({
      left: scrollLeft,
      middle: (scrollLeft + clientWidth / 2) / scrollWidth,
    })),
    focused: focused instanceof HTMLElement && main.contains(focused) ? focused : null,
  };
  const entry = Number(main.dataset.entry);
  visits.delete(entry);
  visits.set(entry, visit);
  for (const oldest of visits.keys()) if (visits.size > KEPT_VISITS) visits.delete(oldest);
  return visit;
}

/**
 * Scrolls and focuses as in a visit to this page. A chart that was zoomed keeps its middle.
 * @param {Visit} visit
 */
function resumeVisit({ top, scrolls, focused }) {
  const main = byId('main');
  const same = focused?.isConnected ? focused : focused?.id && document.getElementById(focused.id);
  if (focused) (same || main).focus({ preventScroll: true });
  scrollers().forEach((scroller, i) => {
    const { left = 0, middle = 0 } = scrolls[i] ?? {};
    scroller.scrollLeft =
      scroller.id === 'chart' ? middle * scroller.scrollWidth - scroller.clientWidth / 2 : left;
  });
  scrollTo(0, top);
}

/**
 * The kept visit of the present entry, unless its charts were drawn for another width.
 * @param {boolean} fitsWindow
 */
function keptVisit(fitsWindow) {
  const visit = visits.get(historyEntry());
  return visit && (!fitsWindow || visit.width === innerWidth) ? visit : undefined;
}

/**
 * Puts a view on the screen.
 * @param {string} page
 * @param {Child[]} content
 * @param {Visit} [kept]
 */
function beginVisit(page, content, kept) {
  const main = byId('main');
  const left = leaveVisit();
  visits.delete(historyEntry());
  refill(main, content);
  Object.assign(main.dataset, { page, entry: historyEntry(), width: innerWidth, address: location.hash });
  const fresh = { ...left, top: 0, scrolls: [], focused: left.focused && main };
  resumeVisit(kept ?? (left.page === page ? left : fresh));
}
