// A link unfolds its target and goes there. Back returns to the place that the reader left.
{
  const folds = [...document.querySelectorAll("article details")];

  const showTarget = () => {
    const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) {
      fold.open = true;
    }
    target?.scrollIntoView({ behavior: "instant" });
  };

  // An entry of the history has no state until it has been visited.
  const arrive = () => {
    const visit = history.state;
    history.replaceState({}, "");
    const settle = () => {
      if (!visit) showTarget();
      else if (visit.open) {
        folds.forEach((fold, index) => (fold.open = visit.open[index]));
        scrollTo({ top: visit.top, behavior: "instant" });
      }
    };
    settle();
    return settle;
  };
  addEventListener("hashchange", arrive);
  addEventListener("pageshow", (event) => event.persisted && arrive());

  addEventListener("click", (event) => {
    const link = event.target.closest("a:not(.rmt-zoom)");
    if (!link) return;
    // On a phone, the Contents are a dialog that covers the page.
    link.closest("dialog")?.close();
    // A second click on the same link changes no address.
    if (link.href === location.href) showTarget();
    else history.replaceState({ top: scrollY, open: folds.map((fold) => fold.open) }, "");
  });

  // Typesetting moves the place. Follow it, unless the reader has moved on.
  const settle = arrive();
  let moved = false;
  for (const name of ["wheel", "touchmove", "keydown", "pointerdown"]) {
    addEventListener(name, () => (moved = true), { once: true, passive: true });
  }
  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    if (!moved) settle();
  });
}
