// Show the stored frame that matches an explorer's sliders. Frames are in row-major order.
for (const explorer of document.querySelectorAll(".rmt-explorer")) {
  const frames = explorer.dataset.frames.split(" ");
  const picture = explorer.querySelector("img");
  const sliders = [...explorer.querySelectorAll("input")];

  const describe = (slider) => {
    const text = JSON.parse(slider.dataset.values)[slider.valueAsNumber];
    slider.nextElementSibling.textContent = text;
    slider.setAttribute("aria-valuetext", text);
  };

  for (const slider of sliders) {
    slider.hidden = false; // without scripts, the first frame stands alone
    describe(slider);
    slider.addEventListener("input", () => {
      describe(slider);
      const index = sliders.reduce((sum, s) => sum * (Number(s.max) + 1) + s.valueAsNumber, 0);
      // Frames have fewer pixels than the first picture; rounding must not move the page.
      picture.style.aspectRatio ||= `${picture.naturalWidth} / ${picture.naturalHeight}`;
      picture.src = `data:image/webp;base64,${frames[index]}`;
    });
  }
}
