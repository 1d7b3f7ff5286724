// Tells when the page shows the outcome of all that the user has done. Tests and benchmarks wait on it.
window.granviz = window.granviz || {};

(() => {
  const UNFINISHED = "[data-waiting=true], .dash-graph--pending, .drop-zone progress:not([hidden])";

  granviz.unsent = new Set(); // gestures that the server has yet to answer

  const isTyping = (search) => search.value !== (dash_component_api.getLayout(search.id)?.props.value ?? "");

  const isBusy = () =>
    granviz.unsent.size ||
    !document.querySelector("header") ||
    dash_stores[0].getState().isLoading ||
    document.querySelector(UNFINISHED) ||
    [...document.querySelectorAll(".rail-search input")].some(isTyping);

  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  // React mounts what a callback returned in a later task, so the page must still be idle once that is painted.
  granviz.idle = async () => {
    for (let wasIdle = false; ; await painted()) {
      const isIdle = !isBusy();
      if (isIdle && wasIdle) return;
      wasIdle = isIdle;
    }
  };
})();
