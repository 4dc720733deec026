// Runs before every document's own scripts.

// These send UDP past the proxy, and a WebView has no switch that turns them off.
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) {
  Reflect.deleteProperty(globalThis, name);
}

// A "show password" button changes the field's type, so a field is marked as it is typed in.
addEventListener(
  "input",
  (event) => {
    const [field] = event.composedPath();
    if (field instanceof HTMLInputElement && field.type === "password") {
      field.toggleAttribute("data-held-password", true);
    }
  },
  true,
);
