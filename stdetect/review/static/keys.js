// Keys and buttons, and the start of the page. Commands run one after the other, each on the picture that the last left.

const queue = { tail: Promise.resolve(), waiting: 0, failures: 0 };

function showProblem(error) {
  queue.failures++; // what was typed ahead was meant for a page on which this had worked
  say(error.message, true);
}

function enqueue(command) {
  const { failures } = queue;
  queue.waiting++;
  document.body.ariaBusy = true;
  queue.tail = queue.tail
    .then(() => {
      if (failures !== queue.failures) return;
      if ($("message").className) say("");
      return command();
    })
    .catch(showProblem)
    .finally(() => (document.body.ariaBusy = --queue.waiting > 0));
}

function step(direction, event) {
  const { film, frame } = player;
  const aSecondOn = frameAt(film, middleOf(film, frame) + direction);
  return seek(film, event.shiftKey && aSecondOn !== frame ? aSecondOn : frame + direction);
}

function neighbour(direction) {
  let index = currentRow() + direction;
  if (currentRow() < 0 && editor.tab === "hits") index = nextUnsettled(-1) ?? 0;
  if (currentRow() < 0 && editor.tab === "labels") {
    index = player.film.labels.filter((label) => label.keyframe <= player.frame).length - (direction < 0);
  }
  if (index >= 0 && index < listLength() && mayLeave()) return openRow(index);
}

const markOrVisit = (name) => (event) =>
  event.shiftKey ? seek(player.film, editor.draft[name] ?? player.frame) : mark(name);

function edit(part, changes) {
  Object.assign(part, changes);
  showEditor();
}

async function finish() {
  mayLeave();
  await ask("finish", {});
  pause();
  fetchAhead([]);
  $("finished-text").textContent = `Your labels are in ${data.path} and beside it.`;
  $("finished").showModal();
}

const commands = {
  confirm: () => decide("confirmed"),
  reject: () => decide("rejected"),
  undo,
  next: () => neighbour(1),
  previous: () => neighbour(-1),
  forward: (event) => step(1, event),
  back: (event) => step(-1, event),
  play: togglePlay,
  markFirst: markOrVisit("first_frame"),
  markKeyframe: markOrVisit("keyframe"),
  markLast: markOrVisit("last_frame"),
  head: () => chooseTool("head"),
  torso: () => chooseTool("torso"),
  body: () => chooseTool("body"),
  up: () => nudge([0, -1, 0, -1]),
  left: () => nudge([-1, 0, -1, 0]),
  down: () => nudge([0, 1, 0, 1]),
  right: () => nudge([1, 0, 1, 0]),
  grow: () => nudge([-1, -1, 1, 1]),
  shrink: () => nudge([1, 1, -1, -1]),
  difficult: () => edit(editor.draft, { difficult: !editor.draft.difficult }),
  newEvent: () => mayLeave() && openBlank(player.film, player.frame),
  remove,
  dropChanges,
  showHits: () => edit(editor, { tab: "hits" }),
  showLabels: () => edit(editor, { tab: "labels" }),
  help: () => $("help").showModal(),
  finish,
};

const KEYS = [
  [{ y: "confirm", Enter: "confirm" }, "Confirm or save, and go on"],
  [{ n: "reject" }, "Reject, and go on"],
  [{ u: "undo" }, "Undo"],
  [{ ArrowUp: "previous", ArrowDown: "next" }, "The previous or next in the list"],
  [{ ArrowLeft: "back", ArrowRight: "forward" }, "A frame back or on; with Shift, a second"],
  [{ " ": "play" }, "Play or pause"],
  [
    { i: "markFirst", k: "markKeyframe", o: "markLast" },
    "Mark the first frame, keyframe or last frame; with Shift, go there",
  ],
  [{ h: "head", t: "torso", b: "body" }, "Draw the head, torso or body"],
  [{ w: "up", a: "left", s: "down", d: "right" }, "Move the box"],
  [{ "+": "grow", "-": "shrink" }, "Make the box larger or smaller"],
  [{ x: "difficult" }, "Hidden or unsure: neither an example nor background"],
  [{ e: "newEvent" }, "Start a new event here"],
  [{ Delete: "remove" }, "Remove the label"],
  [{ Escape: "dropChanges" }, "Drop the changes that are not saved"],
  [{ "?": "help" }, "Show these keys"],
];
const COMMAND_OF_KEY = Object.assign({ "=": "grow", Backspace: "remove" }, ...KEYS.map(([keys]) => keys));
const KEY_NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", " ": "Space", Escape: "Esc" };
const REPEATING = new Set(["next", "previous", "forward", "back", "up", "left", "down", "right", "grow", "shrink"]);

onkeydown = (event) => {
  const { target, key } = event;
  if (document.querySelector("dialog[open]") || event.isComposing) return;
  if (target.matches("input[type=text]")) return void (["Enter", "Escape"].includes(key) && target.blur());
  if (target.matches("select") || (target.matches("button, input") && ["Enter", " "].includes(key))) return;
  let name = COMMAND_OF_KEY[key.length === 1 ? key.toLowerCase() : key];
  if (event.ctrlKey || event.metaKey || event.altKey) name = key === "z" && !event.altKey ? "undo" : null;
  if (!name) return;
  event.preventDefault();
  // A key that is held down neither gives verdicts nor runs on after it is let go.
  if (!event.repeat || (REPEATING.has(name) && !queue.waiting)) enqueue(() => commands[name](event));
};

// After a click, the keys are the page's again.
onclick = (event) =>
  event.detail && document.activeElement.matches("button, [type=checkbox]") && document.activeElement.blur();
for (const button of document.querySelectorAll("[data-command]")) {
  button.onclick = (event) => enqueue(() => commands[button.dataset.command](event));
}
for (const name of ["action", "note"]) $(name).oninput = () => type(name, $(name).value);
$("difficult").onchange = () => enqueue(commands.difficult);
$("complete").onchange = ({ target }) => {
  const complete = target.checked;
  target.checked = player.film.complete;
  enqueue(async () => {
    await ask(`films/${player.film.number}/complete`, { complete: Number(complete) });
    target.checked = player.film.complete = complete;
    say("Saved in videos.csv");
  });
};
$("films").onchange = ({ target }) => {
  const number = Number(target.value);
  target.value = player.film.number;
  target.blur();
  enqueue(async () => mayLeave() && openBlank(await loadedFilm(number), 0));
};
$("help").onclick = () => $("help").close();
$("finished").oncancel = (event) => event.preventDefault();
onresize = () => player.film && showEditor();
onbeforeunload = (event) => void (isChanged() && event.preventDefault());

for (const [keys, text] of KEYS) {
  const names = Object.keys(keys).map((key) => KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key));
  $("keys").append(element("dt", "", ...names.map((name) => element("kbd", "", name))), element("dd", "", text));
}
for (const action of data.actions) $("actions").append(new Option(action));
data.new_label.action ||= films[0].labels.at(-1)?.action ?? "";
for (const film of films) $("films").append(new Option(film.name, film.number));
$(films.length > 1 ? "title" : "films").hidden = true;
enqueue(async () => (data.hits.length ? openHit(nextUnsettled(-1) ?? 0) : openBlank(await loadedFilm(0), 0)));
