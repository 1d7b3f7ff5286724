// Sends intents to the server, one at a time and in order, then lets Dash redraw from each answer.
window.granviz = window.granviz || {};

(() => {
  let queue = Promise.resolve();
  let answered = { workspace: null, revision: null };
  let redraws = 0;

  const workspace = () => new URLSearchParams(location.search).get("w");

  // The newest revision that this tab has drawn or made.
  function revision() {
    const header = document.querySelector("header")?.dataset ?? {};
    const known = [answered, header].filter((seen) => seen.workspace === workspace() && seen.revision != null);
    return known.length ? Math.max(...known.map((seen) => Number(seen.revision))) : null;
  }

  granviz.follow = ({ url, revision, notice }) => {
    const next = new URL(url, location.href);
    // Dash reacts to every property that is set, changed or not, and a new pathname rebuilds the page.
    const changed = ["href", "pathname", "search"].filter((part) => next[part] !== location[part]);
    if (changed.length) history.pushState(null, "", url);
    const isEdit = revision != null && answered.workspace === workspace() && revision !== answered.revision;
    answered = { workspace: workspace(), revision };
    if (changed.length) dash_clientside.set_props("url", Object.fromEntries(changed.map((part) => [part, next[part]])));
    else dash_clientside.set_props("revision", { data: ++redraws });
    if (notice || isEdit) granviz.tell(notice);
  };

  async function deliver(intent, control) {
    const from = location.href;
    const body = JSON.stringify({ ...intent, path: location.pathname, search: location.search, revision: revision() });
    const answer = await fetch("/api/intent", { method: "POST", headers: { "Content-Type": "application/json" }, body })
      .then((response) => response.json())
      .catch(() => ({ error: "The server did not answer, so that was not saved. Check that granviz is still running." }));
    if (answer.error) granviz.complain(answer.error, answer.stale ? null : control);
    if (answer.error && !answer.stale) return;
    const staysHere = answer.stale || location.href !== from; // the user may have gone Back meanwhile
    granviz.follow(staysHere ? { url: location.href, revision: null, notice: answer.notice } : answer);
  }

  // The event "answered" follows once the page shows the answers to all that was sent.
  granviz.send = (intent, value, control) => {
    const full = value === undefined ? intent : { ...intent, arguments: { ...intent.arguments, value } };
    granviz.clearComplaints();
    const delivery = (queue = queue.then(() => deliver(full, control)).catch(console.error));
    granviz.during(delivery).then(async () => {
      if (delivery !== queue) return;
      await granviz.until(() => !granviz.isBehind());
      document.dispatchEvent(new Event("answered"));
    });
  };
})();
