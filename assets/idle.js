// Tells when the page shows the outcome of what the user has done. Tests and benchmarks wait on `granviz.idle()`.
window.granviz = window.granviz || {};

(() => {
  const UNFINISHED = "[data-waiting=true], .dash-graph--pending, .drop-zone progress:not([hidden]), a[aria-busy]";

  granviz.unsent = new Set(); // gestures that the server has yet to answer

  granviz.during = (delivery) => {
    granviz.unsent.add(delivery);
    return delivery.finally(() => granviz.unsent.delete(delivery));
  };

  // Whether a gesture, or a callback whose output has this in its name, is under way.
  granviz.isBehind = (output = "") => {
    const { stored, completed, ...stages } = dash_stores[0].getState().callbacks;
    return granviz.unsent.size > 0 || Object.values(stages).flat().some(({ callback }) => callback.output.includes(output));
  };

  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  granviz.until = async (condition) => {
    do await painted();
    while (!condition());
  };

  const isTyping = (search) => search.value !== (dash_component_api.getLayout(search.id)?.props.value ?? "");

  const isIdle = () =>
    document.querySelector("header") &&
    !granviz.isBehind() &&
    !document.querySelector(UNFINISHED) &&
    ![...document.querySelectorAll(".rail-search input")].some(isTyping);

  // React mounts what a callback returned in a later task, so the page must still be idle once that is painted.
  granviz.idle = async () => {
    let framesIdle = isIdle() ? 1 : 0;
    await granviz.until(() => (framesIdle = isIdle() ? framesIdle + 1 : 0) > 1);
  };
})();
