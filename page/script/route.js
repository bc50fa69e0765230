// All that a view shows follows from the address, as in #headers?q=vector, so any view can be linked to.

/**
 * @typedef {Record<string, string | undefined>} Settings
 * @typedef {Record<string, string | number | undefined>} Changes
 */

function currentRoute() {
  const [view, query] = location.hash.slice(1).split('?');
  /** @type {Settings} */
  const settings = Object.fromEntries(new URLSearchParams(query));
  return { view, settings };
}

/**
 * Settings that are empty or 0 are left out.
 * @param {string} view
 * @param {Changes} settings
 */
function linkTo(view, settings = {}) {
  const given = Object.entries(settings).filter(([, value]) => value);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return query ? `#${view}?${query}` : `#${view}`;
}

/** @param {Changes} changes */
function linkWith(changes) {
  const { view, settings } = currentRoute();
  return linkTo(view, { ...settings, ...changes });
}

/**
 * Draws the view again, and adds a step to the browser's history.
 * @param {Changes} changes
 */
function goWith(changes) {
  location.hash = linkWith(changes);
}

/**
 * Only keeps the address true, for a caller that has updated the view itself.
 * @param {Changes} changes
 */
function noteInAddress(changes) {
  history.replaceState(history.state, '', linkWith(changes));
  byId('main').dataset.address = location.hash;
}
