// What the browser tests share: a daemon of their own, and the browsers.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import puppeteer from 'puppeteer-core';

/** A directory to work in. BUILDTALLY_BIN says where the programs are. */
export class Workshop {
  directory = mkdtempSync(join(tmpdir(), 'buildtally-browser-'));
  environment = {
    ...process.env,
    PATH: `${process.env.BUILDTALLY_BIN}:${process.env.PATH}`,
    BUILDTALLY_HOME: join(this.directory, 'home'),
    ASAN_OPTIONS: `log_path=${join(this.directory, 'sanitizer')}`,
    UBSAN_OPTIONS: `log_path=${join(this.directory, 'sanitizer')}`,
    GIT_CONFIG_GLOBAL: '/dev/null',
  };
  outputs = new Map();

  path(name) {
    return join(this.directory, name);
  }

  write(name, text) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  }

  shell(command) {
    const options = {
      cwd: this.directory,
      env: this.environment,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: Infinity,
    };
    return execFileSync('sh', ['-ec', command], options);
  }

  /** The output of a question, which both browsers' checks ask. */
  printed(command) {
    if (!this.outputs.has(command)) this.outputs.set(command, this.shell(command));
    return this.outputs.get(command);
  }

  /** The daemon's sanitizers report to files, and any such file fails the tests. */
  close() {
    this.shell('buildtally stop');
    const findings = readdirSync(this.directory).some((name) => name.startsWith('sanitizer'))
      ? this.shell('cat sanitizer*')
      : '';
    rmSync(this.directory, { recursive: true });
    assert.equal(findings, '');
  }
}

/** Puppeteer's own settings turn off most of what a browser does by itself; these turn off the rest. */
const BROWSERS = {
  chromium: {
    browser: 'chrome',
    pipe: true,
    args: [
      '--no-sandbox',
      '--disable-gpu',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-domain-reliability',
      '--no-pings',
      '--host-resolver-rules=MAP * ~NOTFOUND',
    ],
  },
  'firefox-esr': {
    browser: 'firefox',
    extraPrefsFirefox: {
      'app.normandy.enabled': false,
      'app.update.enabled': false,
      'browser.region.update.enabled': false,
      'datareporting.healthreport.uploadEnabled': false,
      'datareporting.policy.dataSubmissionEnabled': false,
      'dom.ipc.processPrelaunch.enabled': false,
      'dom.navigation.navigationRateLimit.count': 0,
      'dom.push.connection.enabled': false,
      'extensions.update.enabled': false,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
      'network.dns.disabled': true,
      'toolkit.telemetry.enabled': false,
    },
  },
};

/** BUILDTALLY_BROWSER chooses one, for a quicker run. */
export const BROWSER_NAMES = process.env.BUILDTALLY_BROWSER?.split(',') ?? Object.keys(BROWSERS);
export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 800 };

/** Runs `use` on one tab, which all checks share since a new one is costly. */
export async function withBrowser(name, use) {
  const executablePath = execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim();
  const browser = await puppeteer.launch({ executablePath, timeout: 120000, ...BROWSERS[name] });
  try {
    // In its first tab, Firefox keeps the focus in the address bar.
    const page = await browser.newPage();
    page.setDefaultTimeout(60000);
    await use(page);
  } finally {
    await browser.close();
  }
}

/** Waits until the page has drawn what its address says. */
export function drawn(page) {
  return page.waitForFunction(() => {
    const main = document.querySelector('main');
    return main.dataset.address === location.hash && !main.hasAttribute('aria-busy');
  });
}

/** Runs `use` on a report, and fails on any error, dialog, or request for something else. */
export async function withReport(page, file, use) {
  const address = pathToFileURL(file).href;
  const faults = [];
  const listeners = Object.entries({
    pageerror: (error) => faults.push(error.stack),
    console: (message) => message.type() === 'error' && faults.push(message.text()),
    dialog: (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss(),
    request: (request) =>
      request.url().startsWith(address) || /^(data|blob):/.test(request.url()) || faults.push(request.url()),
  });
  await page.setViewport(DESKTOP);
  for (const [event, listener] of listeners) page.on(event, listener);
  try {
    await page.goto(address);
    await drawn(page);
    await use(page);
  } finally {
    for (const [event, listener] of listeners) page.off(event, listener);
    assert.deepEqual(faults, []);
  }
}

/** Does something that changes the address, and waits until the page has drawn that. */
export async function navigate(page, action) {
  const before = await page.evaluate(() => location.hash);
  await action();
  await page.waitForFunction((old) => location.hash !== old, {}, before);
  await drawn(page);
}

export async function visit(page, view, settings = {}) {
  const query = new URLSearchParams(settings).toString();
  await page.evaluate((hash) => void (location.hash = hash), query ? `${view}?${query}` : view);
  await drawn(page);
}

export function goBack(page) {
  return navigate(page, () => page.evaluate(() => history.back()));
}

/** Clicks the first element that has exactly this text, and waits for the view that it leads to. */
export async function follow(page, selector, text) {
  const position = (await textsOf(page, selector)).indexOf(text);
  assert.ok(position >= 0, `no ${selector} reads '${text}'`);
  const element = await page.evaluateHandle(
    (all, i) => document.querySelectorAll(all)[i],
    selector,
    position,
  );
  await navigate(page, () => element.click());
}

/** Puts text in the search box, as pasting does. */
export async function search(page, text) {
  await page.$eval(
    '#search',
    (box, value) => Object.assign(box, { value }).dispatchEvent(new Event('input')),
    text,
  );
  await page.waitForFunction(
    (wanted) => !document.getElementById('found') || document.getElementById('found').dataset.text === wanted,
    {},
    text.trim(),
  );
}

export function textsOf(page, selector) {
  return page.evaluate(
    (all) => [...document.querySelectorAll(all)].map((element) => element.textContent),
    selector,
  );
}

export async function textOf(page, selector) {
  return (await textsOf(page, selector)).join('\n');
}

export function boxOf(page, selector) {
  return page.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
}

/** The text of each cell, row by row. A name is whole. */
export function cellsOf(page, rows) {
  return page.evaluate(
    (all) =>
      [...document.querySelectorAll(all)].map((row) =>
        [...row.children].map((cell) => cell.title || cell.textContent),
      ),
    rows,
  );
}

export async function namesOf(page, table = 'table') {
  return (await cellsOf(page, `${table} tbody tr`)).map(([name]) => name);
}
