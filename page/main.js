// The list of views, and the start. This file comes last, after all that it uses.

/**
 * @typedef {object} View
 * @property {string} id
 * @property {string} label
 * @property {(settings: Settings) => Promise<Child[]>} draw
 * @property {boolean} [fitsWindow]
 */

const THEME_KEY = 'buildtally-theme';

/**
 * @param {string} id
 * @param {string} label
 * @returns {View}
 */
function ranking(id, label) {
  return { id, label, draw: (settings) => rankingView(id, settings) };
}

/** @type {View[]} The page opens on the first. */
const VIEWS = [
  { id: 'diff', label: 'Diff', draw: diffView },
  { id: 'summary', label: 'Summary', draw: summaryView },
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

/** @param {unknown} error */
function failureView(error) {
  console.error(error);
  const text = `This cannot be drawn: ${error}. The file may be damaged, or the browser from before 2023.`;
  return [html('section', { class: 'card empty' }, html('p', {}, text))];
}

async function draw() {
  const view = currentView();
  const { settings } = currentRoute();
  const entry = historyEntry();
  const kept = keptVisit(Boolean(view.fitsWindow));
  byId('main').setAttribute('aria-busy', 'true');
  const content = kept?.nodes ?? (await view.draw(settings).catch(failureView));
  if (entry !== historyEntry()) return;
  beginVisit(`${view.id} ${settings.name ?? ''}`, content, kept);
  byId('main').removeAttribute('aria-busy');
  document.title = `${view.label} · ${about().title} · buildtally`;
  for (const { id } of VIEWS)
    byId(`view-${id}`).setAttribute('aria-current', id === view.id ? 'page' : 'false');
  byId('views').scrollLeft = byId(`view-${view.id}`).offsetLeft - innerWidth / 2;
}

/**
 * Reads the theme that was chosen, after storing a new choice if there is one.
 * @param {string} [choice]
 */
function chosenTheme(choice) {
  try {
    if (choice) localStorage.setItem(THEME_KEY, choice);
    return localStorage.getItem(THEME_KEY);
  } catch {
    return choice; // A sandboxed page has no storage.
  }
}

/** @param {string} [choice] */
function applyTheme(choice) {
  const theme = chosenTheme(choice);
  const isDark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  document.documentElement.classList.toggle('dark', isDark);
  byId('theme').textContent = isDark ? 'Light' : 'Dark';
  byId('theme').onclick = () => applyTheme(isDark ? 'light' : 'dark');
}

/** @param {KeyboardEvent} event */
function jumpToSearch(event) {
  const search = document.getElementById('search');
  if (event.key !== '/' || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
}

async function start() {
  applyTheme();
  await unpack(['about', 'summary', 'diff']);
  const { title, build, built_us: builtUs, version } = about();
  byId('title').textContent = title;
  byId('about').textContent = (title.includes(build) ? '' : `build ${build} · `) + formatDate(builtUs);
  byId('about').title = `Written by buildtally ${version}`;
  refill(
    byId('views'),
    VIEWS.map(({ id, label }) => html('a', { id: `view-${id}`, href: linkTo(id) }, label)),
  );
  history.scrollRestoration = 'manual';
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => applyTheme());
  addEventListener('hashchange', draw);
  addEventListener('keydown', jumpToSearch);
  addEventListener('resize', () => {
    if (currentView().fitsWindow && innerWidth !== Number(byId('main').dataset.width)) draw();
  });
  await draw();
}

start().catch((error) => refill(byId('main'), failureView(error)));
