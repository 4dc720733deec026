// Signs in, then shows the frame and its pages.

import { isSignedIn, signIn } from "./lib/api.js";
import { showFrame } from "./lib/frame.js";
import { applyPreferences } from "./lib/preferences.js";
import { showSignIn } from "./lib/sign-in.js";
import { guardTaps } from "./lib/taps.js";
import { showNewPrompts } from "./parts/prompts.js";

async function start() {
  applyPreferences();
  guardTaps();
  const link = new URLSearchParams(location.hash.slice(1));
  const code = link.get("sign-in");
  if (code) {
    history.replaceState(null, "", `#/${link.get("page") ?? ""}`);
    // A spent link does no harm to a browser that is still signed in.
    await signIn({ code }).catch(() => {});
  }
  if (!(await isSignedIn())) return showSignIn(Boolean(code));
  await showFrame();
  showNewPrompts();
}

// A new link differs only in its fragment, which loads nothing by itself.
addEventListener("hashchange", () => location.hash.startsWith("#sign-in=") && location.reload());
start();
