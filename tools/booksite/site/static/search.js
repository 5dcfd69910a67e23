// The search puts first the page that is about the query. A result shows a passage of prose, with
// its mathematics typeset, and leads to it; Sphinx's own is cut from buttons, code and TeX too.

// The page that is open and the page that is searched number their passages alike.
function rmtPassages(page) {
  const passages = [...page.querySelectorAll("article p:not(.admonition-title)")];
  passages.forEach((passage, index) => (passage.id ||= `passage-${index}`));
  return passages;
}
rmtPassages(document);

// This script is deferred, so it runs after Sphinx's has loaded and before that starts to search.
if (typeof RMT_TOPICS !== "undefined") {
  const LENGTH = 260;
  const BONUS = [300, 200, 100]; // in the title, in a term that the page defines, in a heading
  const stemmer = new Stemmer();
  const stems = (text) => ` ${splitQuery(text.toLowerCase()).map(stemmer.stemWord).join(" ")} `;
  const phrase = stems(new URLSearchParams(location.search).get("q") ?? "");
  const holdsPhrase = (text) => stems(text).includes(phrase);

  Scorer.score = ([page, , , isObject, score]) => {
    const place = RMT_TOPICS[page].findIndex((texts) => texts.some(holdsPhrase));
    return score + (isObject ? 0 : (BONUS[place] ?? 0));
  };

  Search.makeSearchSummary = (html, keywords, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    const scope = (anchor && page.getElementById(anchor.slice(1))) || page;
    const isProse = (p) => p.textContent.length >= 20; // a table's cell may hold only a name
    const passages = rmtPassages(page).filter((p) => scope.contains(p) && isProse(p));
    const score = (p) =>
      [...keywords].filter((k) => p.textContent.toLowerCase().includes(k)).length +
      holdsPhrase(p.textContent) +
      [...p.querySelectorAll("strong")].some((term) => holdsPhrase(term.textContent));
    const best = passages.reduce((a, b) => (score(b) > score(a) ? b : a), passages[0]);

    // Words and whole formulas, from shortly before the first keyword.
    const walker = page.createTreeWalker(best ?? page.createElement("p"), NodeFilter.SHOW_TEXT);
    const pieces = [];
    while (walker.nextNode()) {
      const formula = walker.currentNode.parentElement.closest(".math");
      pieces.push(...(formula ? [formula] : walker.currentNode.data.split(/(?<=\s)/)));
    }
    const isHit = (piece) => [...keywords].some((k) => piece.toLowerCase?.().includes(k));
    const first = Math.max(0, pieces.findIndex(isHit) - 15);
    const excerpt = Object.assign(document.createElement("p"), { className: "context" });
    let next = first;
    while (next < pieces.length && excerpt.textContent.length < LENGTH) excerpt.append(pieces[next++]);
    if (first > 0) excerpt.prepend("… ");
    if (next < pieces.length) excerpt.append(" …");
    for (const formula of excerpt.querySelectorAll(".math")) formula.classList.add("nohighlight");
    // Sphinx has put the excerpt under its link by then.
    queueMicrotask(() => {
      if (best && !anchor) excerpt.parentElement.querySelector("a").hash = best.id;
      MathJax.startup.promise.then(() => MathJax.typesetPromise([excerpt]));
    });
    return excerpt;
  };
}
