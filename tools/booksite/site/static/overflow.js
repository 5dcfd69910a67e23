// Say so when an equation, a table or code goes on to the right.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  const update = (box) => {
    // An accent drawn before its font arrives leaves a false scrollWidth, so ask the formula.
    const inline = box.closest("span.math") && box.querySelector("mjx-math");
    const goesOn = (inline?.offsetWidth ?? box.scrollWidth) - box.clientWidth - box.scrollLeft > 2;
    box.classList.toggle("rmt-goes-on", goesOn);
    if (box.scrollWidth - box.clientWidth <= 2) box.hint?.setAttribute("hidden", "");
    else if (!inline) {
      box.hint ??= Object.assign(document.createElement("div"), {
        className: "rmt-scroll-hint",
        textContent: "scroll →",
        ariaHidden: "true",
      });
      box.hint.hidden = false;
      (box.closest("div.math") ?? box).after(box.hint);
    }
  };
  const sizes = new ResizeObserver((entries) => {
    requestAnimationFrame(() => entries.forEach((entry) => update(entry.target)));
  });
  const boxes = "article :is(mjx-container, .pst-scrollable-table-container, pre)";
  for (const box of document.querySelectorAll(boxes)) {
    sizes.observe(box);
    box.addEventListener("scroll", () => update(box), { passive: true });
  }
});
