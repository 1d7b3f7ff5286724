// What the server has to say: beside the control if that has a place for it, or else at the foot of the window.
window.granviz = window.granviz || {};

(() => {
  const LEAST_SECONDS = 8;
  const CHARACTERS_A_SECOND = 12;
  const RETRY_MS = 1000;
  const UNREACHABLE = "The page could not be brought up to date. Check that granviz is still running: the page goes on when it answers.";

  function post(message, className) {
    const board = document.getElementById("notice");
    const line = [...board.children].find((other) => other.textContent === message) ?? document.createElement("p");
    Object.assign(line, { textContent: message, className, title: "Click to close" });
    line.onclick = line.onanimationend = () => line.remove();
    if (!line.isConnected) board.append(line);
    return line;
  }

  // A notice is about the last edit. It stays for as long as it takes to read, or until there is another edit.
  granviz.tell = (message) => {
    for (const line of document.querySelectorAll("#notice .passing")) line.remove();
    if (!message) return;
    post(message, "passing").style.animationDuration = `${LEAST_SECONDS + message.length / CHARACTERS_A_SECOND}s`;
  };

  // It stays until the next gesture.
  granviz.complain = (message, control) => {
    const beside = control?.isConnected && control.closest(".labelled, .drop-zone")?.querySelector(".error");
    if (beside && beside.parentElement.checkVisibility()) beside.textContent = message;
    else post(message, "complaint");
  };

  granviz.clearComplaints = () => {
    for (const place of document.querySelectorAll(".error")) place.textContent = "";
    for (const line of document.querySelectorAll("#notice .complaint")) line.remove();
  };

  // Dash would keep the old picture when a redraw fails, and say nothing. A redraw edits nothing, so it can be sent again.
  const plainFetch = window.fetch;
  async function redraw(...request) {
    for (let line; ; await new Promise((resolve) => setTimeout(resolve, RETRY_MS))) {
      const response = await plainFetch(...request).catch(() => null);
      if (response && ![502, 503].includes(response.status)) {
        line?.remove();
        if (!response.ok) granviz.complain(`The page could not be brought up to date (status ${response.status}). Reload it.`);
        return response;
      }
      line = post(UNREACHABLE, "complaint");
    }
  }
  window.fetch = (resource, ...rest) => (String(resource).includes("_dash-update-component") ? redraw : plainFetch)(resource, ...rest);
})();
