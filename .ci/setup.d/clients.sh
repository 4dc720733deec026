# shellcheck shell=bash
# The real AI clients, which the extended tests start against a mock model, and MCPB's validator.
clients=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 @anthropic-ai/mcpb@2.1.2)
if [[ $(cat "$HUAHUA_CACHE/clients/installed" 2>/dev/null) != "${clients[*]}" ]]; then
    PATH="$HUAHUA_CACHE/node22/bin:$PATH" npm install --prefix "$HUAHUA_CACHE/clients" \
        --ignore-scripts --loglevel error "${clients[@]}"
    echo "${clients[*]}" >"$HUAHUA_CACHE/clients/installed"
fi
