// Appended to a page of gmon2 flame. It uses the page, and logs how long each step took to draw.

const ZOOMS = 6;

const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {() => void} step */
async function timed(step) {
  await new Promise((done) => setTimeout(done, 50));
  const before = location.hash, start = performance.now();
  step();
  await drawn();
  return location.hash === before ? NaN : performance.now() - start;
}

/** @param {HTMLElement} frame */
function clickOn(frame) {
  const { x, y } = frame.getBoundingClientRect();
  all("#graph")[0].dispatchEvent(new MouseEvent("click", { clientX: x + 5, clientY: y + 5 }));
}

/** Into frames of the upper rows, and out again. */
async function slowestZoom() {
  const times = [];
  for (let zoom = 1; zoom <= ZOOMS; zoom++) {
    const frames = all("#graph .frame");
    times.push(await timed(() => clickOn(frames[Math.min(zoom, frames.length - 1)])));
    times.push(await timed(() => all("#reset")[0].click()));
  }
  return Math.max(...times);
}

function search() {
  const box = /** @type {HTMLInputElement} */ (all("#search")[0]);
  box.value = "Part::step7";
  box.dispatchEvent(new Event("input"));
}

async function measure() {
  await drawn();
  const open = performance.now(), caption = all("#caption")[0].textContent;
  const zoom = await slowestZoom();
  await timed(() => all("[data-field=table]")[0].click());
  const followed = await slowestZoom();
  const invert = await timed(() => all("[data-value=inverted]")[0].click());
  return { caption, open, zoom, followed, invert, search: await timed(search) };
}

measure().catch((error) => ({ error: String(error) })).then(
  (result) => console.log(`timings ${encodeURIComponent(JSON.stringify(result))} end`));
