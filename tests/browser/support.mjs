// What the browser tests share: a project built with real clang, a daemon of their own, and Chromium.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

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

  ask(words) {
    return JSON.parse(this.shell(`buildtally --json ${words}`));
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

const PROJECT = {
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.22)
    project(p CXX)
    add_executable(app main.cpp core/words.cpp core/deep/numbers.cpp)`,
  '.gitignore': 'build\n*.html\n',
  'core/shared.h': '#pragma once\n#include <string>\n#include <vector>\n',
  'core/words.cpp': '#include "shared.h"\nint words() { return int(std::vector<std::string>(3).size()); }\n',
  'core/deep/numbers.cpp':
    '#include "../shared.h"\nint numbers(int n) { std::vector<int> v; v.resize(n); return v[0]; }\n',
  'main.cpp': 'int words();\nint main() { return words(); }\n',
};

/** Builds two commits in `p/build`. The second makes a header include <regex>. */
export function buildProject(workshop) {
  const commit = (subject) =>
    `git add -A; git -c user.name=t -c user.email=t@example.invalid commit -qm '${subject}'`;
  for (const [name, text] of Object.entries(PROJECT)) workshop.write(`p/${name}`, text);
  workshop.shell(`cd p; git init -q; ${commit('Start')}
    cmake -B build -G Ninja -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \\
      '-DCMAKE_CXX_FLAGS=-ftime-trace -O1' '-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld-19 -Wl,--time-trace'
    buildtally run -- ninja -C build
    echo '#include <regex>' >>core/shared.h; ${commit('Match <b>patterns</b>')}
    buildtally run -- ninja -C build`);
}

export function launchBrowser() {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: ['--disable-gpu'] });
}

/** Runs `use` on the file, and fails on any error, dialog, or request for something else. */
export async function withPage(browser, file, use, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const address = pathToFileURL(file).href;
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => faults.push(message.text()));
  page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => request.url().split('#')[0] === address || faults.push(request.url()));
  try {
    await page.goto(address);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Does something that changes the address, and waits until the page has drawn that. */
export async function navigate(page, action) {
  const before = await page.evaluate(() => location.hash);
  await action();
  await page.waitForFunction(
    (old) => location.hash !== old && document.querySelector('main').dataset.address === location.hash,
    before,
  );
}

export function visit(page, hash) {
  return navigate(page, () => page.evaluate((to) => (location.hash = to), hash));
}

/** The text of each cell, row by row. */
export function cellsOf(page, rows) {
  return page
    .locator(rows)
    .evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.title || cell.textContent)));
}
