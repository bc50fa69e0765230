// The builds that the browser tests make reports of: one by real clang, and others of written traces.
import { fileURLToPath } from 'node:url';

export const HOSTILE = '</script><img src=x onerror=alert(1)><!--<script>"\'&amp;';
/** More units than a small build has, and more templates than a ranking holds whole. */
export const LARGE = { units: 1100, templatesOfUnit: 30 };
export const LANES = 64;
export const COMMITS = 103;
export const CAUSES = 30;

const PROJECT = {
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.22)
    project(p CXX)
    add_executable(app main.cpp core/words.cpp core/deep/numbers.cpp)`,
  '.gitignore': 'build\n',
  'core/shared.h': '#pragma once\n#include <string>\n#include <vector>\n',
  'core/words.cpp': '#include "shared.h"\nint words() { return int(std::vector<std::string>(3).size()); }\n',
  'core/deep/numbers.cpp':
    '#include "../shared.h"\nint numbers(int n) { std::vector<int> v; v.resize(n); return v[0]; }\n',
  'main.cpp': 'int words();\nint main() { return words(); }\n',
};

function commit(subject) {
  return `git add -A; git -c user.name=t -c user.email=t@example.invalid commit -qm '${subject}'`;
}

/**
 * Builds two commits in `p/build`, through the CMake module. The second makes a header include <regex>.
 * The times in the traces depend only on the compiler's work, so the diff is the same on any machine.
 */
export function buildProject(workshop) {
  for (const [name, text] of Object.entries(PROJECT)) workshop.write(`p/${name}`, text);
  const steadyClang = fileURLToPath(new URL('../support/steady_clang.py', import.meta.url));
  workshop.shell(`mkdir bin; ln -s '${steadyClang}' bin/clang++-19; PATH=$PWD/bin:$PATH
    cd p; git init -q; ${commit('Start')}
    cmake -B build -G Ninja -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_FLAGS=-O1 \\
      -DCMAKE_PROJECT_INCLUDE="$BUILDTALLY_BIN/../share/buildtally/buildtally.cmake" \\
      '-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld-19 -Wl,--time-trace'
    buildtally run -- ninja -C build
    echo '#include <regex>' >>core/shared.h; ${commit('Match <b>patterns</b>')}
    buildtally run -- ninja -C build`);
}

let traceCount = 0;

/**
 * Each span is [event, start, duration, detail], children before their parents.
 * The back end follows the front end, and `restUs` follows both.
 */
export function traceOf(spans, { frontUs, backUs = 0, restUs = 0 }) {
  const pid = ++traceCount;
  const phases = [
    ['Frontend', 0, frontUs],
    ['Backend', frontUs, backUs],
    ['ExecuteCompiler', 0, frontUs + backUs + restUs],
  ];
  const event = ([name, ts, dur], tid, args) => ({ pid, tid, ph: 'X', ts, dur, name, args });
  const traceEvents = [
    ...[...spans, ...phases].map((span) => event(span, 1, { detail: span[3] })),
    ...phases.map(([name, , dur]) => event([`Total ${name}`, 0, dur], 2, { count: 1 })),
  ];
  return JSON.stringify({ traceEvents, beginningOfTime: Date.now() * 1000 });
}

/** Two compiles of 3 s: 1 s in a header, 1 s in a template that recurses, 0.5 s in a function, 0.5 s in nothing. */
export function writeHostileBuild(workshop) {
  const recursion = Array.from({ length: 20000 }, (_, i) => [
    'InstantiateClass',
    1e6 + i,
    1e6 - 2 * i,
    HOSTILE,
  ]);
  const spans = [
    ['Source', 0, 1e6, `/${HOSTILE}`],
    ...recursion.reverse(),
    ['OptFunction', 2e6, 5e5, HOSTILE],
  ];
  for (const path of ['<img src=x onerror=alert(2)>/a.json', 'b.json'])
    workshop.write(`hostile/${path}`, traceOf(spans, { frontUs: 2e6, backUs: 5e5, restUs: 5e5 }));
}

/** 80.446% and 80.354% round to other tenths than their two decimals, 80.45% and 80.35%, do. */
export function writeRoundingBuild(workshop) {
  const spans = [
    ['Source', 0, 80354, '/low.h'],
    ['Source', 0, 80446, '/high.h'],
  ];
  workshop.write('rounding/a.json', traceOf(spans, { frontUs: 80446, restUs: 19554 }));
}

/** Its templates are too long to show whole, and differ only deep inside. */
function largeUnit(unit) {
  const spans = [
    ['Source', 200, 3000 + unit, '/sdk/inner.h'],
    ['Source', 100, 5000 + unit, `/sdk/part${unit % 40}.h`],
    ['Source', 0, 9000 + unit, '/sdk/outer.h'],
  ];
  let atUs = 20000;
  for (let i = 0; i < LARGE.templatesOfUnit; i++) {
    const us = 1500 + unit * LARGE.templatesOfUnit + i;
    const argument = `a<b<c<d<${'Padding, '.repeat(14)}Tag${unit}, Kind${i}>>>>`;
    spans.push(['InstantiateClass', atUs + 1, 600, 'std::vector<int, std::allocator<int> >']);
    spans.push(['InstantiateClass', atUs, us, `app::Box${i % 3}<${argument}>`]);
    atUs += us;
  }
  spans.push([
    'OptFunction',
    atUs,
    90000 + unit,
    `_ZN12_GLOBAL__N_15Local5f${String(unit).padStart(4, '0')}Ev`,
  ]);
  return traceOf(spans, { frontUs: atUs, backUs: 100000, restUs: 1000 });
}

/** Ninja's log has them all in one run of 64 jobs. */
export function writeLargeBuild(workshop) {
  const pathOf = (unit) => `src/d${unit % 7}/e${unit % 3}/u${unit}`;
  for (let unit = 0; unit < LARGE.units; unit++)
    workshop.write(`large/${pathOf(unit)}.json`, largeUnit(unit));
  const beganMs = Date.now() - 200000;
  const steps = Array.from({ length: LARGE.units }, (_, unit) => {
    const startMs = 12000 * Math.floor(unit / LANES);
    return `${startMs}\t${startMs + 12000}\t${beganMs + startMs + 12000}000000\t${pathOf(unit)}.o\t${unit}\n`;
  });
  workshop.write('large/.ninja_log', `# ninja log v5\n${steps.join('')}`);
}

/** In the second build, each unit includes one more header, which no other does. */
export function writeManyCauses(workshop) {
  for (const headers of [['old'], ['old', 'new']]) {
    for (let unit = 0; unit < CAUSES; unit++) {
      const us = 1e6 + 1e4 * unit;
      const files = headers.map((name) => workshop.path(`causes/${name}${unit}.h`));
      const spans = files.map((file, i) => ['Source', i * us, us, file]);
      workshop.write(`causes/${headers.at(-1)}${unit}.h`, `int ${headers.at(-1)};\n`);
      workshop.write(`causes/u${unit}.cpp`, files.map((file) => `#include "${file}"\n`).join(''));
      workshop.write(`causes/build/u${unit}.d`, `u${unit}.o: ../u${unit}.cpp ${files.join(' ')}\n`);
      workshop.write(`causes/build/u${unit}.o`, '');
      workshop.write(
        `causes/build/u${unit}.json`,
        traceOf(spans, { frontUs: spans.length * us, backUs: 1e5 }),
      );
    }
    workshop.write(
      'causes/build/CMakeCache.txt',
      `CMAKE_HOME_DIRECTORY:INTERNAL=${workshop.path('causes')}\n`,
    );
    workshop.shell(`buildtally -C causes/build export db -o ${headers.at(-1)}.db`);
  }
}

/** More commits than the report's trend holds. */
export function writeLongHistory(workshop) {
  workshop.write('long/.gitignore', 'build\n');
  workshop.write('long/build/CMakeCache.txt', `CMAKE_HOME_DIRECTORY:INTERNAL=${workshop.path('long')}\n`);
  workshop.shell('git -C long init -q');
  for (let i = 0; i < COMMITS; i++) {
    workshop.write('long/a.cpp', `int a${i};\n`);
    workshop.shell(`cd long; ${commit(`Step ${i}`)}`);
    workshop.write('long/next.trace', traceOf([], { frontUs: 1e6 + 1e4 * i, backUs: 1e5 }));
    workshop.shell('cd long; buildtally -C build run -- mv next.trace build/a.json');
  }
}
