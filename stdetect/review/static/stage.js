// The picture with its boxes, and drawing those with the mouse.

const GRIP = 9; // CSS pixels around a corner
const SHORTEST_DRAG = 4;
const view = { scale: 1, left: 0, top: 0 }; // from the film's pixels to the canvas's

function drawStage() {
  const { film, frame, picture } = player;
  const { context, width, height } = freshContext($("picture"));
  const scale = Math.min(width / film.size[0], height / film.size[1]);
  Object.assign(view, { scale, left: (width - film.size[0] * scale) / 2, top: (height - film.size[1] * scale) / 2 });
  context.translate(view.left, view.top);
  context.drawImage(picture, 0, 0, film.size[0] * scale, film.size[1] * scale);

  const draw = (item, colour, handles) =>
    drawBox(context, item, film.times[frame], scale, colour, { dashed: true, named: true, handles });
  for (const label of film.labels) {
    const isHere = label.verdict === "confirmed" && label.first_frame <= frame && frame <= label.last_frame;
    if (isHere && label.id !== editor.label?.id)
      draw({ ...label, keyframe_s: film.times[label.keyframe] }, colours.faint);
  }
  const { draft, tool } = editor;
  const keyframe_s = film.times[draft.keyframe];
  draw({ box: draft.torso, keyframe_s }, colours.accent, !player.playing && tool === "torso");
  draw({ ...draft, keyframe_s }, colours[editor.label?.verdict ?? "hit"], !player.playing && tool !== "torso");
}

const pointOf = (event) => [(event.offsetX - view.left) / view.scale, (event.offsetY - view.top) / view.scale];
const activeBox = () => editor.draft[editor.tool === "torso" ? "torso" : "box"];

// What a drag from that point does: a cursor, and a function from the pointer's place to the new box.
function dragFrom([x, y]) {
  const box = activeBox();
  const spanning = (fromX, fromY) => (point) => {
    const [toX, toY] = point.map((value, axis) => clamp(value, 0, player.film.size[axis]));
    return [Math.min(fromX, toX), Math.min(fromY, toY), Math.max(fromX, toX), Math.max(fromY, toY)];
  };
  if (!box) return ["crosshair", spanning(x, y)];
  for (const [across, down] of [
    [0, 1],
    [2, 1],
    [0, 3],
    [2, 3],
  ]) {
    if (Math.hypot(box[across] - x, box[down] - y) * view.scale < GRIP) {
      return [down - across === 1 ? "nwse-resize" : "nesw-resize", spanning(box[2 - across], box[4 - down])];
    }
  }
  if (x < box[0] || x > box[2] || y < box[1] || y > box[3]) return ["crosshair", spanning(x, y)];
  return ["move", ([toX, toY]) => box.map((value, n) => value + (n % 2 ? toY - y : toX - x))];
}

let drag = null;
$("picture").onpointerdown = (event) => {
  if (event.button || !player.film) return;
  $("picture").setPointerCapture(event.pointerId);
  drag = { x: event.offsetX, y: event.offsetY, boxTo: dragFrom(pointOf(event))[1] };
  enqueue(stopForDrawing);
};
$("picture").onpointermove = (event) => {
  if (!player.film) return;
  if (!drag) return void ($("picture").style.cursor = dragFrom(pointOf(event))[0]);
  drag.moved ||= Math.hypot(event.offsetX - drag.x, event.offsetY - drag.y) >= SHORTEST_DRAG;
  const box = drag.boxTo(pointOf(event));
  if (drag.moved) enqueue(() => setBox(box));
};
$("picture").onlostpointercapture = () => (drag = null);
