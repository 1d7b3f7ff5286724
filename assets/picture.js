// Offers the SVG picture under the pointer as a file. Plotly's charts have a button of their own.
(() => {
  const STYLES = ["fill", "stroke", "stroke-width", "stroke-dasharray", "opacity", "font", "text-anchor", "paint-order", "vector-effect", "display"];
  const MARGIN = 180; // labels may lie outside the picture's own box
  const button = Object.assign(document.createElement("button"), { className: "button save-picture", textContent: "Save picture", hidden: true });
  let picture;

  document.addEventListener("pointerover", ({ target }) => {
    if (target === button) return;
    const box = target.closest("figure");
    picture = target.closest("svg[role=img]") ?? box?.querySelector("svg[role=img]");
    button.hidden = !picture || Boolean(picture.closest("button")) || document.body.classList.contains("dragging");
    if (button.hidden) return;
    const frame = picture.getBoundingClientRect();
    Object.assign(button.style, { left: `${frame.right + scrollX}px`, top: `${frame.top + scrollY + 24}px` });
    if (!button.isConnected) document.body.append(button);
  });

  button.addEventListener("click", () => {
    const copy = picture.cloneNode(true);
    const [originals, copies] = [picture, copy].map((root) => root.querySelectorAll("*"));
    originals.forEach((original, index) => {
      const style = getComputedStyle(original);
      for (const name of STYLES) copies[index].style.setProperty(name, style.getPropertyValue(name));
    });
    const page = getComputedStyle(picture.closest(".card"));
    for (const { style } of picture.parentElement.querySelectorAll(":scope > .handle")) {
      const [x, y] = [style.left, style.bottom && `${100 - parseFloat(style.bottom)}%`];
      copy.insertAdjacentHTML("beforeend", `<line x1="${x || 0}" x2="${x || "100%"}" y1="${y || 0}" y2="${y || "100%"}" stroke="${page.color}"/>`);
    }
    const { width, height } = picture.getBoundingClientRect();
    for (const [name, value] of Object.entries({ width, height, overflow: "visible" })) copy.setAttribute(name, value);
    const drawn = picture.viewBox.baseVal?.width ? { x: 0, y: 0, width, height } : picture.getBBox();
    const [left, right] = [Math.max(drawn.x, -MARGIN) - 8, Math.min(drawn.x + drawn.width, width + MARGIN) + 8];
    const file = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${left} -8 ${right - left} ${height + 48}" style="background:${page.backgroundColor}">${new XMLSerializer().serializeToString(copy)}</svg>`;
    granviz.save(new Blob([file], { type: "image/svg+xml" }), "granviz.svg");
  });
})();
