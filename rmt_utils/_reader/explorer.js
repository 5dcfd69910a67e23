// Give each explorer its sliders. Where scripts do not run, its first picture stands alone.
for (const explorer of document.querySelectorAll(".rmt-explorer:not(:has(input))")) {
  const frames = explorer.dataset.frames?.split(" "); // in row-major order
  if (!frames) continue; // Jupyter strips them from a notebook that it does not trust
  const picture = explorer.querySelector("img");
  const sliders = [];

  // Until its frame has come, the old picture must not pass for the new setting's.
  const status = Object.assign(document.createElement("div"), { role: "status" });
  status.style.cssText = "position: absolute; inset: 30% 0 auto; text-align: center; font-weight: bold";
  explorer.style.position = "relative";
  explorer.append(status);
  const report = (text) => {
    status.textContent = text;
    picture.style.opacity = text ? 0.1 : "";
  };
  picture.addEventListener("load", () => picture.complete && report(""));
  picture.addEventListener("error", () => report("This picture could not be loaded."));

  for (const label of explorer.querySelectorAll("label")) {
    const values = JSON.parse(label.dataset.values);
    const output = label.querySelector("output");
    const slider = document.createElement("input");
    Object.assign(slider, { type: "range", max: values.length - 1, value: label.dataset.start });
    slider.autocomplete = "off"; // or Back would restore the thumb, but not its label and picture
    slider.style.cssText = "width: min(20em, 45%); vertical-align: middle; margin-right: 0.5em";
    slider.setAttribute("aria-valuetext", output.textContent);
    output.style.cssText = "display: inline-block; min-width: 5em; text-align: left";
    output.before(slider);
    sliders.push(slider);

    // Jupyter would take the arrow keys for itself.
    slider.dataset.lmSuppressShortcuts = "true";
    slider.addEventListener("input", () => {
      output.textContent = values[slider.valueAsNumber];
      slider.setAttribute("aria-valuetext", output.textContent);
      const index = sliders.reduce((sum, s) => sum * (Number(s.max) + 1) + s.valueAsNumber, 0);
      // Frames have fewer pixels than the first picture; rounding must not move the page.
      const box = picture.getBoundingClientRect();
      picture.style.aspectRatio ||= `${box.width} / ${box.height}`;
      picture.src = frames[index];
      report(picture.complete && picture.naturalWidth ? "" : "Loading…");
    });
  }

  // Frames are fetched only once the reader reaches for a slider.
  let fetched;
  const fetchFrames = () => (fetched ??= frames.map((src) => Object.assign(new Image(), { src })));
  explorer.addEventListener("pointerenter", fetchFrames);
  explorer.addEventListener("focusin", fetchFrames);
}
