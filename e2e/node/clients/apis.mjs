// As much of each vendor's streaming API as it takes to call a tool and read its result.

/**
 * @typedef {object} Api
 * @property {RegExp} path
 * @property {(request: any, name: string) => object | undefined} tool How a call names our tool.
 * @property {(request: any) => string} result The text of the latest result.
 * @property {(id: string, call?: {input: object}) => object[]} events A call, or else the last word.
 */

/** @param {any} value @returns {string} Every text in it. */
function texts(value) {
  if (typeof value !== "object") return String(value);
  return Array.isArray(value) ? value.map(texts).join("\n") : (value.text ?? "");
}

/** @param {{name?: string}[] | undefined} tools @param {string} name */
const named = (tools, name) => tools?.find((tool) => tool.name?.endsWith(`_${name}`))?.name;

/** @type {Api} */
export const anthropic = {
  path: /^\/v1\/messages(\?|$)/,
  tool: ({ tools }, name) => named(tools, name) && { name: named(tools, name) },
  result: ({ messages }) =>
    texts(messages.flatMap(({ content }) => content).findLast((part) => part.tool_use_id).content),
  events(id, call) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta] = call
      ? [
          { type: "tool_use", id, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "Done" },
        ];
    const message = { id, type: "message", role: "assistant", model: "mock", content: [], usage };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

/** @type {Api} */
export const openai = {
  path: /^\/v1\/responses$/,
  tool({ tools }, name) {
    const group = tools?.find((group) => group.tools?.some((tool) => tool.name === name));
    return group && { namespace: group.name, name };
  },
  result: ({ input }) =>
    texts(input.findLast(({ type }) => type === "function_call_output").output),
  events(id, call) {
    const { input, ...name } = call ?? {};
    const item = call
      ? { type: "function_call", call_id: id, ...name, arguments: JSON.stringify(input) }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done" }] };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ];
  },
};

/** @type {Api} */
export const google = {
  path: /:streamGenerateContent/,
  tool({ tools }, name) {
    const declared = named(tools?.[0]?.functionDeclarations, name);
    return declared && { name: declared };
  },
  result({ contents }) {
    const parts = contents.flatMap(({ parts }) => parts);
    const { response } = parts.findLast((part) => part.functionResponse).functionResponse;
    return texts(Object.values(response));
  },
  events(id, call) {
    // Gemini CLI offers this argument with every tool, and tells the model to use it.
    const args = { ...call?.input, wait_for_previous: true };
    const part = call ? { functionCall: { id, name: call.name, args } } : { text: "Done" };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};
