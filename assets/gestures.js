// Sends what the user does to the server, one intent at a time and in order, then lets Dash redraw from the answer.
window.granviz = window.granviz || {};

(() => {
  let queue = Promise.resolve();
  let answered = { workspace: null, revision: null };
  let redraws = 0;
  let noticeTimer;

  const workspace = () => new URLSearchParams(location.search).get("w");

  // The newest revision that this tab has drawn or made.
  function revision() {
    const header = document.querySelector("header")?.dataset ?? {};
    const known = [answered, header].filter((seen) => seen.workspace === workspace() && seen.revision != null);
    return known.length ? Math.max(...known.map((seen) => Number(seen.revision))) : null;
  }

  granviz.say = (message, control) => {
    const beside = control?.isConnected && control.closest(".labelled, .drop-zone")?.querySelector(".error");
    const place = beside || document.getElementById("notice");
    place.textContent = message;
    clearTimeout(noticeTimer);
    noticeTimer = setTimeout(() => (document.getElementById("notice").textContent = ""), 9000);
  };

  granviz.follow = ({ url, revision }) => {
    const next = new URL(url, location.href);
    // Dash reacts to every property that is set, changed or not, and a new pathname rebuilds the page.
    const changed = ["href", "pathname", "search"].filter((part) => next[part] !== location[part]);
    if (changed.length) history.pushState(null, "", url);
    answered = { workspace: workspace(), revision };
    if (changed.length) dash_clientside.set_props("url", Object.fromEntries(changed.map((part) => [part, next[part]])));
    else dash_clientside.set_props("revision", { data: ++redraws });
  };

  async function deliver(intent, control) {
    const body = JSON.stringify({ ...intent, path: location.pathname, search: location.search, revision: revision() });
    const answer = await fetch("/api/intent", { method: "POST", headers: { "Content-Type": "application/json" }, body })
      .then((response) => response.json())
      .catch(() => ({ error: "The server did not answer, so that was not saved. Check that granviz is still running." }));
    document.querySelectorAll(".error, #notice").forEach((place) => (place.textContent = ""));
    if (!answer.error) return granviz.follow(answer);
    granviz.say(answer.error, answer.stale ? null : control);
    granviz.restore(control);
    if (answer.stale) granviz.follow({ url: location.href, revision: null });
  }

  granviz.send = (intent, value, control) => {
    const full = value === undefined ? intent : { ...intent, arguments: { ...intent.arguments, value } };
    const delivery = queue.then(() => deliver(full, control)).catch(console.error);
    granviz.unsent.add(delivery);
    queue = delivery.then(() => granviz.unsent.delete(delivery));
  };

  // Dash keeps the old picture when a redraw fails, and would say nothing.
  const plainFetch = window.fetch;
  window.fetch = (resource, ...rest) => {
    const answer = plainFetch(resource, ...rest);
    const complain = () => granviz.say("The page could not be brought up to date. Check that granviz is still running, and reload.");
    if (String(resource).includes("_dash-update-component")) answer.then((response) => response.ok || complain(), complain);
    return answer;
  };

  function sendValue(event) {
    const control = event.target.closest("[data-do]");
    if (control) granviz.send(JSON.parse(control.dataset.do), event.target.value, control);
  }

  document.addEventListener("change", (event) => event.target.type !== "range" && sendValue(event));
  document.addEventListener("input", (event) => event.target.type === "range" && sendValue(event));

  document.addEventListener("click", ({ target }) => {
    for (const menu of document.querySelectorAll("details.folded[open]")) {
      if (!menu.contains(target) || target.closest("a")) menu.open = false;
    }
    const control = target.closest("[data-do]");
    if (!control || control.querySelector("input, select")) return;
    if (control.dataset.confirm && !confirm(control.dataset.confirm)) return;
    if (control.ariaChecked) {
      control.ariaChecked = String(control.ariaChecked !== "true");
      granviz.touched(control);
    }
    granviz.send(JSON.parse(control.dataset.do), undefined, control);
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      for (const menu of document.querySelectorAll("details.folded[open]")) {
        if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
        menu.open = false;
      }
    }
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
    const control = document.querySelector(`[aria-keyshortcuts~="${CSS.escape(event.key ?? "")}"]`);
    if (control) event.preventDefault();
    control?.click();
  });

  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || !["y", "z"].includes(key) || event.target.matches("input")) return;
    event.preventDefault();
    granviz.send({ action: key === "z" && !event.shiftKey ? "undo" : "redo", arguments: {} });
  });

  // Plotly reports clicks and lassos through its own events, so each chart is wired when the pointer first reaches it.
  const wired = new WeakSet();
  document.addEventListener("pointerover", ({ target }) => {
    const chart = target.closest(".js-plotly-plot");
    if (!chart?.on || wired.has(chart)) return;
    wired.add(chart);
    chart.on("plotly_click", ({ points: [point] }) => {
      if (typeof point.customdata === "string") granviz.send(JSON.parse(point.customdata));
    });
    chart.on("plotly_selected", (selection) => {
      const picked = selection?.points.map((point) => point.customdata).filter(Array.isArray);
      if (picked?.length && chart.layout.meta) granviz.send(JSON.parse(chart.layout.meta), picked);
    });
  });
})();
