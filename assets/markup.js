// Shows the markup that the server made, and keeps the focus where it was.
window.granviz = window.granviz || {};

(() => {
  const shown = new WeakMap();
  const values = new WeakMap();
  const touched = new Set();

  let pressed = null;

  function paint(box) {
    const focused = box.contains(document.activeElement) && document.activeElement.dataset.key;
    const scrolled = box.querySelector(".scroll")?.scrollTop;
    box.innerHTML = box.dataset.markup;
    shown.set(box, box.dataset.markup);
    if (scrolled) box.querySelector(".scroll")?.scrollTo({ top: scrolled });
    if (focused) box.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
    box.dispatchEvent(new Event("painted", { bubbles: true }));
  }

  // Menus and sliders are native controls, so their value is not a property that Dash can set.
  function showValue(holder) {
    const control = holder.matches("select") ? holder : holder.querySelector("input");
    values.set(holder, holder.dataset.value);
    if (control && !(control.type === "range" && control.matches(":active, :focus"))) control.value = holder.dataset.value;
  }

  // What a gesture has changed in place is painted again, even when the server's markup stays the same.
  granviz.touched = (element) => touched.add(element.closest("[data-markup]"));

  granviz.restore = (control) => {
    if (control?.isConnected) granviz.touched(control);
    refresh(true);
  };

  function refresh(redrawn) {
    for (const box of document.querySelectorAll("[data-markup]")) {
      if (box === pressed) continue;
      if (shown.get(box) !== box.dataset.markup || (redrawn && touched.has(box) && !box.closest(".slider"))) {
        touched.delete(box);
        paint(box);
      }
    }
    for (const holder of document.querySelectorAll("[data-value]")) {
      if (redrawn || values.get(holder) !== holder.dataset.value || holder.selectedIndex < 0) showValue(holder);
    }
  }

  // A click is lost if its button is replaced between press and release.
  document.addEventListener("pointerdown", ({ target }) => (pressed = target.closest("[data-do]")?.closest("[data-markup]")), true);
  for (const type of ["pointerup", "pointercancel"]) {
    document.addEventListener(type, () => pressed && setTimeout(() => ((pressed = null), refresh(false))));
  }

  new MutationObserver((changes) => refresh(changes.some((change) => change.attributeName === "data-drawn"))).observe(
    document.documentElement,
    { subtree: true, childList: true, attributeFilter: ["data-markup", "data-value", "data-drawn"] },
  );
})();
