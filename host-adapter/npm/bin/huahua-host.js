#!/usr/bin/env node
// Runs the native huahua-host from the package for this platform. Nothing is downloaded.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const platform = `${process.platform}-${process.arch}`;

/**
 * @param {string} problem
 * @returns {never}
 */
function fail(problem) {
  console.error(`huahua-host: ${problem}`);
  process.exit(2);
}

/** @returns {string} */
function findProgram() {
  const file = process.platform === "win32" ? "huahua-host.exe" : "huahua-host";
  try {
    return createRequire(import.meta.url).resolve(`huahua-host-${platform}/${file}`);
  } catch {
    return fail(
      `this package has no program for ${platform}. Install it without --omit=optional, or ` +
        "run `cargo install --locked --path host-adapter` in the HuAHua repository.",
    );
  }
}

const program = findProgram();
const child = spawn(program, process.argv.slice(2), { stdio: "inherit", windowsHide: true });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`cannot start ${program}: ${error.message}`));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
