// What the website and Jupyter share. Python has computed and placed every vertex; this moves them.

/** The offset of each row in an Int16Array of rows. */
function rowOffsets(numbers) {
  const offsets = [];
  for (let at = 0; at < numbers.length; at += 2 + 2 * numbers[at] * numbers[at + 1]) offsets.push(at);
  return offsets;
}

/** SVG path data for the row at an offset. */
function pathData(numbers, at, units) {
  const vertices = numbers[at + 1];
  const count = numbers[at] * vertices;
  const dot = vertices === 1 ? "h0" : "";
  let data = "";
  for (let i = 0, x = 0, y = 0; i < count; i++) {
    x += numbers[at + 2 + i];
    y += numbers[at + 2 + count + i];
    data += `${i % vertices ? "L" : "M"}${x / units} ${y / units}${dot}`;
  }
  return data;
}

// A wait shorter than this passes unseen, where a message would only flicker.
const UNSEEN_WAIT_MS = 120;

/**
 * Wire up the panels, sentence and buttons under `root`.
 * `host` moves the controls: it has reset(), and length, position() and moveTo() for play.
 */
function createView(root, plan, host) {
  const panels = root.querySelector(".bayesnb-panels");
  const sentence = root.querySelector(".bayesnb-sentence > div");
  const button = (action) => root.querySelector(`[data-action="${action}"]`);
  const paths = plan.marks.map(({ panel, mark }) =>
    panels.children[panel].querySelector(`[data-mark="${mark}"]`));
  const drawn = [];
  let waitTimer = null, waitMessage;

  const isWaiting = () => panels.dataset.status === "waiting";
  const { pause, toggle } = createPlayer(button("play"), host, {
    isWaiting,
    announce: (aloud) => sentence.setAttribute("aria-live", aloud ? "polite" : "off"),
  });

  const actions = {
    play: toggle,
    reset: () => { pause(); host.reset(); },
    full: () => (document.fullscreenElement
      ? document.exitFullscreen()
      : root.closest(".bayesnb-lab").requestFullscreen()),
  };
  for (const [action, act] of Object.entries(actions)) {
    if (!button(action)) continue;
    button(action).disabled = false;
    button(action).addEventListener("click", act);
  }
  button("full").hidden = !document.fullscreenEnabled;
  const relabel = () => {
    button("full").textContent = document.fullscreenElement ? "Leave full screen" : "Full screen";
  };
  document.addEventListener("fullscreenchange", relabel);

  function report(status, text) {
    clearTimeout(waitTimer);
    waitTimer = null;
    panels.dataset.status = status;
    // Styles read these, and never the status, which changes twice in every move.
    panels.toggleAttribute("data-slow", status === "waiting");
    panels.toggleAttribute("data-failed", status === "failed");
    if (sentence.textContent !== text) sentence.textContent = text;
  }

  return {
    /** A mark whose offset is null is not ready yet: it stays as it was, faded. */
    draw(numbers, offsets, text) {
      offsets.forEach((at, i) => {
        paths[i].toggleAttribute("data-stale", at === null);
        if (at === null || (drawn[i]?.numbers === numbers && drawn[i].at === at)) return;
        paths[i].setAttribute("d", pathData(numbers, at, plan.units));
        drawn[i] = { numbers, at };
      });
      report("ready", text);
    },
    wait(message = "Waiting for the numbers for this setting…") {
      waitMessage = message;
      if (waitTimer !== null) return;
      if (isWaiting() || panels.dataset.status === "failed") return report("waiting", message);
      panels.dataset.status = "waiting";
      waitTimer = setTimeout(() => report("waiting", waitMessage), UNSEEN_WAIT_MS);
    },
    fail(message) { pause(); report("failed", message); },
    pause,
    close() { pause(); document.removeEventListener("fullscreenchange", relabel); },
  };
}
