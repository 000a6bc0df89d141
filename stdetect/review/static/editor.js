// The event being worked on. `draft` is what the page shows, and `label` is its row on disk, if it has one.

const KEYFRAME_HOLD_MS = 350;
const MARKS = ["first_frame", "keyframe", "last_frame"];
const editor = {
  tab: data.hits.length ? "hits" : "labels",
  hit: null,
  label: null,
  draft: null,
  opened: "",
  tool: "head",
};

const spanOf = (draft) => MARKS.map((mark) => draft[mark]);
const isBegun = () => editor.draft !== null && spanOf(editor.draft).some((frame) => frame !== null);
const isChanged = () => isBegun() && JSON.stringify(editor.draft) !== editor.opened;
const settlement = (number) => films[data.hits[number].film].settled[number];
const labelOfHit = (number) => films[data.hits[number].film].labelsById.get(settlement(number)?.[0]);
const ownLabelOfHit = (number) => (settlement(number)?.[1] ? labelOfHit(number) : null);
// Confirmed, but by a label that was made from another hit or from nothing.
const isCovered = () => editor.hit !== null && !editor.label && labelOfHit(editor.hit)?.verdict === "confirmed";

function blankDraft() {
  const unmarked = { first_frame: null, keyframe: null, last_frame: null, box: null, torso: null };
  return { ...data.new_label, ...unmarked, difficult: false, note: "" };
}

function draftOfHit(film, number) {
  const [first_frame, keyframe, last_frame] = film.spans[number];
  return { ...blankDraft(), ...data.hits[number], first_frame, keyframe, last_frame };
}

function say(text, isProblem = false) {
  Object.assign($("message"), { textContent: text, className: isProblem ? "problem" : "" });
}

function mayLeave() {
  if (isChanged()) throw new Error("This event has changes. Save them with Y, or drop them with Esc.");
  return true;
}

// The draft and its picture appear together.
async function openDraft(film, frame, { hit = null, label = null, draft, opened = JSON.stringify(draft) }) {
  const turn = pause();
  await fetchFrames(film, [frame]);
  Object.assign(editor, { hit, label, draft: { ...draft }, opened, tool: draft.box_kind });
  centreNearTrack(film, frame, ...spanOf(draft));
  await present(film, frame, turn);
  showEditor();
  if (draft.keyframe !== null) playLoop(KEYFRAME_HOLD_MS);
}

async function openHit(number) {
  const film = await loadedFilm(data.hits[number].film);
  const label = ownLabelOfHit(number);
  const draft = { ...(label ?? draftOfHit(film, number)) };
  // A rejected hit without a box is stored with the whole picture for one, which is no start for confirming it.
  if (label?.verdict === "rejected" && String(label.box) === String([0, 0, ...film.size])) {
    Object.assign(draft, { box: null, difficult: false });
  }
  editor.tab = "hits";
  await openDraft(film, draft.keyframe, { hit: number, label, draft });
  fetchComingHits(number);
}

const openLabel = (film, label) => openDraft(film, label.keyframe, { label, draft: label });
const openBlank = (film, frame) => openDraft(film, frame, { draft: blankDraft() });

function nextUnsettled(after) {
  for (let step = 1; step <= data.hits.length; step++) {
    const number = (after + step) % data.hits.length;
    if (!settlement(number)) return number;
  }
  return null;
}

function fetchComingHits(number) {
  const next = nextUnsettled(number);
  const afterNext = next === null ? null : nextUnsettled(next);
  const fetcher = (framesOf) => (hit) => async () => {
    if (hit === null || hit >= data.hits.length) return;
    const film = await loadedFilm(data.hits[hit].film);
    const label = ownLabelOfHit(hit);
    await fetchFrames(film, framesOf(film, label ? spanOf(label) : film.spans[hit]));
  };
  const still = fetcher((_, span) => [span[1]]);
  const loop = fetcher((film, span) => {
    const numbers = loopFrames(film, span);
    return batchAround(numbers, numbers.indexOf(span[1]));
  });
  fetchAhead([
    still(next),
    still(number + 1),
    loop(number),
    still(afterNext),
    loop(next),
    still(number + 2),
    loop(afterNext),
  ]);
}

function playLoop(hold_ms) {
  const { film } = player;
  play(film, loopFrames(film, spanOf(editor.draft)), { loops: true, hold_ms }).catch(showProblem);
}

// Plays the event round and round if the frame shown is in it, and else the film from there.
function togglePlay() {
  const { film, frame } = player;
  const [first, keyframe, last] = spanOf(editor.draft);
  if (player.playing) return seek(film, frame);
  if (![first, keyframe, last].includes(null) && first <= frame && frame <= last) return playLoop(0);
  play(film, playable(film, frame, frame, lastFrame(film)), { loops: false }).catch(showProblem);
}

async function jumpTo(frame) {
  if (isBegun() && !isChanged()) await openBlank(player.film, frame);
  await seek(player.film, frame);
}

// The other marks give way, so that the three stay in order.
function mark(name) {
  pause();
  MARKS.forEach((other, place) => {
    const frame = other === name ? player.frame : editor.draft[other];
    const limit = place < MARKS.indexOf(name) ? Math.min : Math.max;
    editor.draft[other] = frame === null ? null : limit(frame, player.frame);
  });
  showEditor();
}

// Boxes belong to the keyframe. Drawing a head or body on a frame that one has stopped at makes that the keyframe.
async function stopForDrawing() {
  if (player.playing || editor.tool === "torso") await seek(player.film, editor.draft.keyframe ?? player.frame);
}

function setBox(corners) {
  const box = corners.map(Math.round);
  if (Math.min(box[2] - box[0], box[3] - box[1]) < 2) return;
  Object.assign(editor.draft, editor.tool === "torso" ? { torso: box } : { box, boxes: [], box_kind: editor.tool });
  mark("keyframe");
}

// Each corner moves by a share of the box's height.
async function nudge(shares) {
  const box = activeBox();
  if (!box) return;
  await seek(player.film, editor.draft.keyframe);
  setBox(box.map((value, n) => value + shares[n] * Math.max(Math.round((box[3] - box[1]) / 25), 1)));
}

function type(name, text) {
  editor.draft[name] = text;
  if (name === "action" && editor.hit === null && !editor.label) data.new_label.action = text;
  showEditor();
}

function chooseTool(tool) {
  editor.tool = tool;
  if (tool !== "torso") editor.draft.box_kind = data.new_label.box_kind = tool;
  showEditor();
}

function whatIsMissing(draft) {
  if (!draft.action.trim()) return "Type the action's name.";
  if (draft.first_frame === null) return "Go to where the action starts, and press I.";
  if (!draft.box) return `Stop at the frame that shows the action best, and drag a box around the ${draft.box_kind}.`;
  if (draft.last_frame === null) return "Go to where the action ends, and press O.";
  return null;
}

function cellsOf(draft) {
  const cells = { action: draft.action, note: draft.note, difficult: Number(draft.difficult) };
  for (const name of MARKS) cells[name] = draft[name];
  for (const [kind, box] of [
    [draft.box_kind, draft.box],
    ["torso", draft.torso],
  ]) {
    box?.forEach((value, n) => (cells[`${kind}_${["x0", "y0", "x1", "y1"][n]}`] = value));
  }
  return cells;
}

async function decide(verdict) {
  const { film } = player;
  const { hit, label } = editor;
  let { draft } = editor;
  if (verdict === "rejected" && hit === null && !label) return;
  if (isCovered() && verdict === "rejected")
    throw new Error("Another label confirms this moment. Change it under Labels.");
  if (isCovered() && !isChanged()) return moveOn();
  // Every row needs a box. Marked difficult, this one teaches nothing about how a head looks.
  if (verdict === "rejected" && !draft.box) draft = { ...draft, box: [0, 0, ...film.size], difficult: true };
  if (!draft.action.trim()) $("action").focus();
  if (whatIsMissing(draft)) throw new Error(whatIsMissing(draft));
  const before = { ...editor };
  const coming = hit === null ? null : nextUnsettled(hit);
  // The next hit shows while this one is written. No further key takes effect until it is on disk.
  const [saving, showing] = await Promise.allSettled([
    change(`films/${film.number}/${verdict}`, { ...cellsOf(draft), hit: hit ?? "", replaces: label?.id ?? "" }),
    coming !== null && coming !== hit && openHit(coming),
  ]);
  if (saving.reason) {
    if (editor.hit !== hit) await openDraft(film, before.draft.keyframe, before);
    throw saving.reason;
  }
  if (showing.reason) {
    await openHit(hit);
    throw showing.reason;
  }
  say(`Saved: ${draft.action} at ${timeCode(film.times[draft.keyframe])}, ${verdict}`);
  if (editor.hit === hit || settlement(editor.hit)) await moveOn();
  else showEditor();
}

async function moveOn() {
  if (editor.hit === null) return openBlank(player.film, player.frame);
  const next = nextUnsettled(editor.hit);
  await openHit(next ?? editor.hit);
  if (next === null) say("Every hit has a verdict, and all are saved.");
}

async function remove() {
  if (!editor.label) return;
  await change(`films/${player.film.number}/removed`, { label: editor.label.id });
  say("Moved to removed.csv");
  await (editor.hit === null ? openBlank(player.film, player.frame) : openHit(editor.hit));
}

function dropChanges() {
  editor.draft = editor.hit === null && !editor.label ? blankDraft() : JSON.parse(editor.opened);
  editor.tool = editor.draft.box_kind;
  showEditor();
}

async function undo() {
  if (isChanged()) return dropChanges();
  const { film: number, hit, label, frame } = await change("undo", {});
  const film = await loadedFilm(number);
  say("Undone");
  if (hit !== null) return openHit(hit);
  await (film.labelsById.has(label) ? openLabel(film, film.labelsById.get(label)) : openBlank(film, frame));
}

function showFrame() {
  const { film, frame } = player;
  $("position").replaceChildren(
    element("b", "", timeCode(film.times[frame], 3)),
    element("span", "faint", `   frame ${frame}`),
  );
  $("play-text").textContent = player.playing ? "Pause" : "Play";
  $("badge").textContent = frame === editor.draft.keyframe ? "Keyframe" : "";
  drawStage();
  movePlayheads();
}

function hint() {
  if (isCovered()) return "A label that is already there confirms this moment, so it needs no other.";
  if (whatIsMissing(editor.draft)) return whatIsMissing(editor.draft);
  const isStretch = editor.hit !== null && !editor.label && !data.hits[editor.hit].box;
  if (isStretch) return "Narrow it to the action with I and O, then confirm with Y.";
  if (isChanged()) return "Y saves this, and Esc drops the changes.";
  return "← → step by frame. Drag on the picture to draw or move the box.";
}

function showEditor() {
  const { hit, label, draft } = editor;
  const verdict = (hit === null ? label : labelOfHit(hit))?.verdict;
  const score = hit === null ? "" : element("span", "faint", ` · score ${scoreText(data.hits[hit].score)}`);
  $("subject").replaceChildren(hit !== null ? `Hit ${hit + 1}` : label ? "Label" : "New event", score);
  $("verdict").textContent = isChanged() ? "not saved" : (verdict ?? (hit === null ? "" : "unreviewed"));
  $("verdict").className = isChanged() ? "hit" : (verdict ?? "faint");
  $("title").textContent = player.film.name;
  document.title = `${player.film.name} · stdetect`;
  $("films").value = player.film.number;
  $("complete").checked = player.film.complete;
  for (const name of MARKS) $(name).textContent = draft[name] ?? "–";
  for (const name of ["action", "note"]) if ($(name).value !== draft[name]) $(name).value = draft[name];
  $("difficult").checked = draft.difficult;
  for (const tool of ["head", "torso", "body"])
    document.querySelector(`[data-command=${tool}]`).ariaPressed = editor.tool === tool;
  $("confirm-text").textContent = hit === null ? "Save" : "Confirm";
  $("reject").hidden = hit === null && !label;
  $("remove").hidden = !label;
  $("hint").textContent = hint();
  drawTimelines();
  showFrame();
  showList();
}
