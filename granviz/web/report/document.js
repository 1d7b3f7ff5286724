Plotly.setPlotConfig({ logging: 0 }); // it would warn of each bar whose colour is a number, and then draw it right

// Each chart is drawn as it nears the window, so that hundreds of columns open at once. Printing draws the rest.
function draw(figure) {
  const spec = figure.querySelector("script");
  if (!spec) return;
  spec.remove();
  const { data, layout } = JSON.parse(spec.textContent);
  Plotly.newPlot(figure, data, layout, { displayModeBar: false });
}

const figures = document.querySelectorAll("figure");
const nearing = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => draw(entry.target)),
  { rootMargin: "600px" },
);
figures.forEach((figure) => nearing.observe(figure));
addEventListener("beforeprint", () => figures.forEach(draw));
