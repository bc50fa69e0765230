// Long C++ names: shortening them so that they can still be told apart, and searching them.

const LONGEST_SHOWN_NAME = 120;
const BRACKETS = /(operator(?:<=>|<<=?|>>=?|[<>]=?)|->|[<>])/;
/** A qualified identifier, or a run of all else. */
const NAME_TOKENS = /[\w:~]+|[^\w:~]+/g;

/**
 * A name without the template arguments that are nested more than `kept` deep.
 * @param {string} name
 * @param {number} kept
 */
function withoutArguments(name, kept = 0) {
  let brief = '';
  let depth = 0;
  for (const piece of name.split(BRACKETS)) {
    if (piece === '<' && ++depth === kept + 1) brief += '<…>';
    if (depth <= kept) brief += piece;
    if (piece === '>' && depth) depth--;
  }
  return brief;
}

/**
 * Drops the innermost arguments first, and then the middle.
 * @param {string} name
 */
function shortName(name) {
  let brief = name;
  for (let kept = 3; kept >= 0 && brief.length > LONGEST_SHOWN_NAME; kept--)
    brief = withoutArguments(name, kept);
  const half = LONGEST_SHOWN_NAME * 0.75;
  return brief.length > 2 * half ? `${brief.slice(0, half)}…${brief.slice(-half)}` : brief;
}

/**
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => string} keyOf
 */
function groupsOf(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

/**
 * For each of some different names, its words at the places where it parts from the others.
 * @param {string[]} names
 */
function differencesOf(names) {
  const all = names.map((name) => ({
    tokens: name.match(NAME_TOKENS) ?? [],
    words: /** @type {string[]} */ ([]),
  }));
  const pending = [{ alike: all, at: 0 }];
  for (let { alike, at } of pending) {
    while (alike.every(({ tokens }) => tokens[at] === alike[0].tokens[at])) at++;
    for (const { tokens, words } of alike)
      words.push(
        /\w/.test(tokens[at] ?? '') ? tokens[at] : tokens.slice(Math.max(0, at - 1), at + 2).join(''),
      );
    for (const group of groupsOf(alike, ({ tokens }) => tokens[at] ?? ''))
      if (group.length > 1) pending.push({ alike: group, at });
  }
  return all.map(({ words }) => `…${words.join('…')}…`);
}

/**
 * How each name of a table is shown. Those that would read alike also get what differs.
 * @param {string[]} names
 */
function shownNames(names) {
  /** @type {Map<string, {brief: string, difference?: string}>} */
  const shown = new Map(names.map((name) => [name, { brief: shortName(name) }]));
  for (const alike of groupsOf(shown, ([, { brief }]) => brief))
    if (alike.length > 1)
      differencesOf(alike.map(([name]) => name)).forEach((words, i) => (alike[i][1].difference = words));
  return shown;
}

/**
 * Case and the spaces around the text do not count, and `…` stands for anything, as it does in a shown name.
 * A header is also found as an #include line spells it.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
function nameMatcher(text) {
  // A row's name is followed by what tells it apart, which is from inside the name.
  const [wanted, ...differences] = text
    .trim()
    .toLowerCase()
    .split(/\s+(?=…\S)/);
  const patterns = [wanted, ...differences].map((pattern) => pattern.split('…'));
  const included = /^[<"](.+)[>"]$/.exec(wanted)?.[1];
  return (name) => {
    const lower = name.toLowerCase();
    if (included && `/${lower}`.endsWith(`/${included}`)) return true;
    return patterns.every((parts) => {
      let at = 0;
      return parts.every((part) => (at = lower.indexOf(part, at)) >= 0 && (at += part.length) >= 0);
    });
  };
}

/** @param {string} word */
function quotedForShell(word) {
  return /^[\w./+][\w./+-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * The last part of a path, with its slash if it is a directory.
 * @param {string} path
 */
function baseName(path) {
  return path.slice(path.lastIndexOf('/', path.length - 2) + 1);
}
