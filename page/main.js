// The list of views, and the start. This file comes last, after all that it uses.

/** @typedef {{id: string, label: string, draw: (settings: Settings) => Child[], fitsWindow?: boolean}} View */

/**
 * @param {string} id
 * @param {string} label
 * @returns {View}
 */
function ranking(id, label) {
  return {
    id,
    label,
    draw: (settings) => (settings.name ? detailView(id, settings.name) : rankingView(id, settings)),
  };
}

/** @type {View[]} */
const VIEWS = [
  { id: 'summary', label: 'Summary', draw: summaryView },
  { id: 'diff', label: 'Diff', draw: diffView },
  { id: 'flame', label: 'Flame graph', draw: flameView, fitsWindow: true },
  { id: 'treemap', label: 'Treemap', draw: treemapView, fitsWindow: true },
  { id: 'timeline', label: 'Timeline', draw: timelineView, fitsWindow: true },
  ranking('units', 'Units'),
  ranking('headers', 'Headers'),
  ranking('templates', 'Templates'),
  ranking('functions', 'Functions'),
  ranking('passes', 'Passes'),
  ranking('links', 'Links'),
  { id: 'trend', label: 'Trend', draw: trendView, fitsWindow: true },
].filter(({ id }) => hasData(id) || id === 'flame' || id === 'treemap');

function currentView() {
  return VIEWS.find(({ id }) => id === currentRoute().view) ?? VIEWS[0];
}

/** Within a view, the focus and the place on the page stay. */
function draw() {
  const main = byId('main');
  const view = currentView();
  const { settings } = currentRoute();
  const page = `${view.id} ${settings.name ?? ''}`;
  const focused = document.activeElement?.id;
  const wasInMain = main.contains(document.activeElement);
  const scrolled = main.dataset.page === page ? scrollY : 0;

  refill(main, view.draw(settings));
  main.dataset.page = page;
  main.dataset.address = location.hash;
  document.title = `${view.label} · ${about().title} · buildtally`;
  for (const { id } of VIEWS)
    byId(`view-${id}`).setAttribute('aria-current', id === view.id ? 'page' : 'false');
  byId('views').scrollLeft = byId(`view-${view.id}`).offsetLeft - innerWidth / 2;
  if (wasInMain) ((focused && document.getElementById(focused)) || main).focus({ preventScroll: true });
  scrollTo(0, scrolled);
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.classList.toggle('dark', isDark);
  byId('theme').textContent = isDark ? 'Light' : 'Dark';
  byId('theme').onclick = () => setTheme(!isDark);
}

/** @param {KeyboardEvent} event */
function jumpToSearch(event) {
  const search = document.getElementById('search');
  if (event.key !== '/' || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
}

function start() {
  const { title, build, built_us: builtUs, version } = about();
  const darkness = matchMedia('(prefers-color-scheme: dark)');
  let drawnWidth = innerWidth;
  byId('title').textContent = title;
  byId('about').textContent = (title.includes(build) ? '' : `build ${build} · `) + formatDate(builtUs);
  byId('about').title = `Written by buildtally ${version}`;
  refill(
    byId('views'),
    VIEWS.map(({ id, label }) => html('a', { id: `view-${id}`, href: linkTo(id) }, label)),
  );
  setTheme(darkness.matches);
  darkness.addEventListener('change', () => setTheme(darkness.matches));
  addEventListener('hashchange', draw);
  addEventListener('keydown', jumpToSearch);
  addEventListener('resize', () => {
    if (currentView().fitsWindow && innerWidth !== drawnWidth) draw();
    drawnWidth = innerWidth;
  });
  draw();
}

start();
