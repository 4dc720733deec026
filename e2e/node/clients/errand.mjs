// What the mock model does. It knows only what its client passes on to it.

import assert from "node:assert/strict";

/** @typedef {{name: string, input: object}} Call */

/**
 * Pairs, reads a long file across pages, and takes a lap. Each call is answered with its text.
 * @returns {Generator<Call, string, string>} The file, as it reached the model.
 */
export function* errand() {
  let code;
  while (!code) code = field(yield call("device_status"), "pairing_code");
  console.error(`PAIRING CODE ${code}`);
  while (field(yield call("device_wait_ready"), "state") !== "connected");

  const lines = [];
  for (let next = { startLine: 1 }; next.startLine; ) {
    const page = yield call("read_file", { path: "long.txt", lineCount: 5000, ...next });
    lines.push(...(page.match(/row \d+ [^\n]*? end/g) ?? []));
    const footer = [...page.matchAll(/(startLine|startColumn)=(\d+)/g)];
    next = Object.fromEntries(footer.map(([, name, number]) => [name, Number(number)]));
  }

  const task = yield call("device_task_start", { original_user_command: "Take a lap" });
  const clock = yield act("device_launch_app", task, { packageName: "com.example.clock" });
  const ref = clock.match(/(e\d+) button "Lap/)?.[1];
  assert.ok(ref, clock);
  yield act("device_tap_element", clock, { ref });
  assert.equal(
    field(yield call("device_task_complete", { summary: "Done" }), "outcome"),
    "completed",
  );
  return lines.join("\n");
}

/** @param {string} name @returns {Call} */
const call = (name, input = {}) => ({ name, input });

/** @param {string} name @param {string} observation @param {object} input */
const act = (name, observation, input) =>
  call(name, {
    ...input,
    observation_id: field(observation, "observation_id"),
    step_summary: name,
  });

/** Clients put words of their own around a reply's JSON. @param {string} text @param {string} name */
function field(text, name) {
  assert.match(text, /"(state|outcome)":/);
  return text.match(new RegExp(`"${name}":"([^"]*)"`))?.[1];
}
