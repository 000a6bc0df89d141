// Lays out a section for each action, and keeps them in step with the slider.

const ROWS_AT_A_TIME = 100;
const isEvaluation = data.sections.some((section) => section.events);
const scores = data.sections.flatMap((section) => section.hits.map((hit) => hit.score));
// Hits of other programs may have scores that are no probabilities.
const lowest = scores.reduce((a, b) => Math.min(a, b), 0);
const highest = scores.reduce((a, b) => Math.max(a, b), 1);
const heightOf = (score) => (score - lowest) / (highest - lowest);
const cards = new Map(); // by item

const filmName = (item) => data.films[item.film].name;
const lengthText = (item) => `${(item.end_s - item.start_s).toFixed(1)} s`;
const scoreOrNone = (item) => (item.score === null ? "no hit" : scoreText(item.score));
const figure = (value, name) => element("div", "", element("b", "", value), element("span", "faint", name));

function card(item, colour) {
  const caption = element("figcaption", "", element("b", "", scoreOrNone(item)), timeCode(item.keyframe_s));
  caption.append(element("span", "faint clipped", data.films.length > 1 ? filmName(item) : lengthText(item)));
  const made = Object.assign(element("figure", "card", previewCanvas(item, colour), caption), { tabIndex: -1 });
  cards.set(item, made);
  return made;
}

// Previews for the items that have one, and a table of the rest. Gives a function that shows some of the items.
function gallery(parent, items, colour) {
  const pictured = items.filter((item) => item.preview);
  const [summary, table, more] = [element("summary", ""), element("table", ""), element("button", "", "Show more")];
  const details = element("details", "", summary, table, more);
  parent.append(element("div", "cards", ...pictured.map((item) => card(item, colour))), details);
  let [rest, rows] = [[], ROWS_AT_A_TIME];
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const cells = (item) => [scoreOrNone(item), timeCode(item.keyframe_s), lengthText(item), filmName(item)];
  const fill = () => {
    const listed = details.open ? rest.slice(0, rows) : [];
    table.replaceChildren(
      row("th", ["Score", "Keyframe", "Length", "Film"]),
      ...listed.map((i) => row("td", cells(i))),
    );
    more.hidden = rest.length <= rows;
  };
  details.ontoggle = fill;
  more.onclick = () => fill((rows += ROWS_AT_A_TIME));
  return (shown) => {
    const chosen = new Set(shown);
    for (const item of pictured) cards.get(item).hidden = !chosen.has(item);
    rest = shown.filter((item) => !item.preview);
    details.hidden = !rest.length;
    summary.textContent = `${rest.length.toLocaleString("en")} more, without a preview`;
    fill();
  };
}

// The figures and the timeline. Gives a function that shows them.
function overview(parent) {
  const [figures, canvas] = [element("div", "figures"), element("canvas", "")];
  parent.append(element("div", "panel wide", figures, element("div", "timeline", canvas)));
  let pointable = [];
  const itemAt = (event) => {
    const away = (item) => Math.abs(shareOfTimeline(item) * canvas.clientWidth - event.offsetX);
    return pointable.find((item) => away(item) < 5);
  };
  canvas.onmousemove = (event) => {
    const item = itemAt(event);
    canvas.title = item ? `${scoreOrNone(item)} at ${timeCode(item.keyframe_s)} in ${filmName(item)}` : "";
    canvas.style.cursor = cards.has(item) ? "pointer" : "";
  };
  canvas.onclick = (event) => cards.get(itemAt(event))?.focus();
  return (values, marks, least) => {
    figures.replaceChildren(...values);
    pointable = marks.filter((mark) => mark.colour !== colours.line).map((mark) => mark.item);
    drawTimeline(canvas, marks.toReversed(), heightOf(least));
  };
}

const hitMarks = (hits, least, colourOf) =>
  hits.map((item) => ({
    item,
    height: heightOf(item.score),
    colour: item.score >= least ? colourOf(item) : colours.line,
  }));

function scanSection(parent, top, { hits }) {
  const [showOverview, showHits] = [overview(top), gallery(parent, hits, colours.hit)];
  const events = (some) => new Set(some.map((hit, n) => `${hit.film} ${hit.event || `hit ${n}`}`)).size;
  return (least) => {
    const shown = hits.filter((hit) => hit.score >= least);
    const figures = [
      figure(events(shown), events(shown) === 1 ? "event" : "events"),
      figure(events(shown.filter((hit) => hit.score >= data.likely)), "of them likely"),
      figure(shown.length, `of ${counted(hits.length, "hit")}`),
    ];
    showOverview(
      figures,
      hitMarks(hits, least, () => colours.hit),
      least,
    );
    showHits(shown);
  };
}

function evaluationSection(parent, top, { hits, events, curves }) {
  const [canvas, legend] = [element("canvas", "curve"), element("div", "legend")];
  for (const { measure, average_precision } of curves) {
    legend.append(element("span", "", `AP by ${measure} ${average_precision.toFixed(3)}`));
    legend.lastChild.style.color = CURVE_COLOURS[measure];
  }
  top.append(element("div", "panel", canvas, legend));
  const showOverview = overview(top);
  const kind = (names, items, colour) => {
    const heading = parent.appendChild(element("h3", colour));
    const show = gallery(parent, items, colours[colour]);
    return (isShown) => {
      const shown = items.filter(isShown);
      heading.textContent = counted(shown.length, ...names);
      show(shown);
      return shown;
    };
  };
  const showRight = kind(
    ["right hit"],
    hits.filter((hit) => hit.right),
    "confirmed",
  );
  const showFalse = kind(
    ["false alarm"],
    hits.filter((hit) => !hit.right),
    "rejected",
  );
  const showMissed = kind(["miss", "misses"], events, "accent");
  return (least) => {
    const reaches = (item) => item.score !== null && item.score >= least;
    const [right, wrong] = [showRight(reaches).length, showFalse(reaches).length];
    const missed = showMissed((event) => !reaches(event));
    const point = right + wrong ? [right / events.length, right / (right + wrong)] : null;
    const figures = [
      figure(point ? point[1].toFixed(2) : "–", "precision"),
      figure((right / events.length).toFixed(2), "recall"),
      figure(events.length, events.length === 1 ? "labelled event" : "labelled events"),
    ];
    const marks = missed.map((item) => ({ item, height: 0.08, colour: colours.accent }));
    showOverview(
      figures,
      marks.concat(hitMarks(hits, least, (hit) => colours[hit.right ? "confirmed" : "rejected"])),
      least,
    );
    drawCurves(canvas, curves, point);
  };
}

const updates = data.sections.map((section) => {
  const top = element("div", "overview");
  const parent = $("sections").appendChild(element("section", "", element("h2", "", section.action), top));
  return (isEvaluation ? evaluationSection : scanSection)(parent, top, section);
});

function update() {
  const least = $("least").valueAsNumber;
  $("least-text").textContent = least.toFixed(2);
  for (const show of updates) show(least);
}

const subject = data.films.length > 1 ? counted(data.films.length, "film") : data.films[0].name;
document.title = `${subject} · stdetect`;
$("title").textContent = subject;
$("subtitle").textContent = `stdetect ${isEvaluation ? "evaluation" : "scan"} · ${timeCode(total_s, 0)} of film`;
$("footer").textContent = isEvaluation
  ? "A hit is right if its keyframe lies within a labelled event. Further hits on that event, and difficult events, " +
    "count neither way. A miss has no hit with the chosen score; it shows the best score that it got."
  : "A score is the estimated probability that the hit is right. Hits of one event count once. " +
    "Nobody has checked these hits; stdetect review is for that.";
const someArePossible = scores.some((score) => score >= data.possible);
Object.assign($("least"), { min: Math.floor(lowest), max: Math.ceil(highest), step: 0.01 });
$("least").value = someArePossible ? data.possible : Math.floor(lowest);
$("least").oninput = onresize = update;
update();
