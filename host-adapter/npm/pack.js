#!/usr/bin/env node
// Packs built programs into npm tarballs, and prints their paths, the main one last.

import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const USAGE = `Usage: node host-adapter/npm/pack.js [--out DIR] [--split] [PLATFORM=PROGRAM]...

  PLATFORM=PROGRAM  such as darwin-arm64=dist/huahua-host [default: build for this computer]
  --out DIR         where the tarballs go [default: target/npm]
  --split           one tarball for each platform, as a registry wants them, instead of one
                    tarball that holds them all and so needs no registry`;

const here = path.dirname(fileURLToPath(import.meta.url));
const repository = path.join(here, "..", "..");

/** @typedef {{ os: string, cpu: string, program: string }} Build */

/**
 * @param {string} argument
 * @returns {Build}
 */
function parseBuild(argument) {
  const [, os, cpu, program] = argument.match(/^([a-z0-9]+)-([a-z0-9]+)=(.+)$/) ?? [];
  if (!program) throw new Error(`${argument} is not PLATFORM=PROGRAM\n${USAGE}`);
  return { os, cpu, program };
}

/** @returns {Build} */
function buildHere() {
  const options = ["--release", "--locked", "--package", "huahua-host"];
  const log = execFileSync("cargo", ["build", ...options, "--message-format", "json"], {
    cwd: repository,
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const messages = log.trim().split("\n");
  const { executable } = messages.map((line) => JSON.parse(line)).find((it) => it.executable);
  return { os: process.platform, cpu: process.arch, program: executable };
}

/**
 * @param {string} folder
 * @param {object} manifest
 * @param {Record<string, string>} programs The source of each executable file, by its path inside.
 */
function writePackage(folder, manifest, programs) {
  for (const [name, source] of Object.entries(programs)) {
    fs.cpSync(source, path.join(folder, name), { dereference: true });
    fs.chmodSync(path.join(folder, name), 0o755);
  }
  fs.copyFileSync(path.join(repository, "LICENSE"), path.join(folder, "LICENSE"));
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest, null, 2));
}

/**
 * @param {string} folder
 * @param {string} out
 */
function pack(folder, out) {
  const name = execSync("npm pack --loglevel=error", { cwd: folder, encoding: "utf8" }).trim();
  fs.cpSync(path.join(folder, name), path.join(out, name));
  console.log(path.join(out, name));
}

/**
 * @param {Build[]} builds
 * @param {{ stage: string, out: string, split: boolean }} options
 */
function packAll(builds, { stage, out, split }) {
  const workspace = fs.readFileSync(path.join(repository, "Cargo.toml"), "utf8");
  const version = workspace.match(/^version = "(.+)"/m)?.[1];
  const main = JSON.parse(fs.readFileSync(path.join(here, "package.json"), "utf8"));
  Object.assign(main, { version, private: !split, optionalDependencies: {} });
  for (const { os, cpu, program } of builds) {
    const name = `${main.name}-${os}-${cpu}`;
    const folder = path.join(stage, "node_modules", name);
    const manifest = { name, version, license: main.license, os: [os], cpu: [cpu] };
    writePackage(folder, manifest, { [`huahua-host${os === "win32" ? ".exe" : ""}`]: program });
    main.optionalDependencies[name] = version;
    if (split) pack(folder, out);
  }
  // Bundled, these names are never looked up in a registry, where anyone could have taken them.
  if (!split) main.bundleDependencies = Object.keys(main.optionalDependencies);
  const launcher = main.bin["huahua-host"];
  writePackage(stage, main, { [launcher]: path.join(here, launcher) });
  pack(stage, out);
}

const stage = fs.mkdtempSync(path.join(tmpdir(), "huahua-npm-"));
try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { out: { type: "string" }, split: { type: "boolean" }, help: { type: "boolean" } },
  });
  const out = path.resolve(values.out ?? path.join(repository, "target", "npm"));
  if (values.help) {
    console.log(USAGE);
  } else {
    const builds = positionals.length > 0 ? positionals.map(parseBuild) : [buildHere()];
    packAll(builds, { stage, out, split: values.split ?? false });
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
} finally {
  fs.rmSync(stage, { recursive: true });
}
