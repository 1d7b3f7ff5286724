// Tells the server which part of a chart is in view, if the chart asks for that, so that labels can fill the room.
(() => {
  const wired = new WeakSet();
  document.addEventListener("pointerover", ({ target }) => {
    const chart = target.closest(".js-plotly-plot");
    if (!chart?.on || wired.has(chart)) return;
    wired.add(chart);
    chart.on("plotly_relayout", (changes) => {
      const { zoom, xaxis, yaxis } = chart.layout;
      if (!zoom || !Object.keys(changes).some((key) => key.includes("range"))) return;
      granviz.send(JSON.parse(zoom), changes["xaxis.autorange"] ? null : [...xaxis.range, ...yaxis.range]);
    });
  });
})();
