// The report's timeline and precision-recall curve.

const CHART_FONT = "12px Inter, system-ui, sans-serif";
const CURVE_COLOURS = { moment: colours.accent, cuboid: colours.faint };

// Several films lie end to end.
const filmStarts = [0];
for (const film of data.films) filmStarts.push(filmStarts.at(-1) + film.duration_s);
const total_s = filmStarts.at(-1);
const shareOfTimeline = (item) => (filmStarts[item.film] + item.keyframe_s) / total_s;

// `marks` are { item, height, colour }, with heights from 0 to 1. `level` is the height of the threshold.
function drawTimeline(canvas, marks, level) {
  const { context, width, height } = freshContext(canvas);
  const floor = height - 22;
  Object.assign(context, { font: CHART_FONT, fillStyle: colours.line });
  context.fillRect(0, floor, width, 1);
  for (let x = 0; x < width; x += 8) context.fillRect(x, Math.round(floor * (1 - level)), 4, 1);
  for (const [share, text, room] of timelineTicks(width)) {
    context.fillStyle = colours.line;
    context.fillRect(share * width, data.films.length > 1 ? 0 : floor, 1, height);
    context.fillStyle = colours.faint;
    if (context.measureText(text).width + 10 < room * width) context.fillText(text, share * width + 5, height - 5);
  }
  for (const mark of marks) {
    const tall = Math.max(mark.height * floor, 2);
    context.fillStyle = mark.colour;
    context.fillRect(clamp(shareOfTimeline(mark.item) * width - 1.5, 0, width - 3), floor - tall, 3, tall);
  }
}

function timelineTicks(width) {
  if (data.films.length > 1) return data.films.map((f, n) => [filmStarts[n] / total_s, f.name, f.duration_s / total_s]);
  const step_s =
    [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600].find((s) => (s / total_s) * width > 80) ?? total_s / 8;
  const times = Array.from({ length: Math.ceil(total_s / step_s) }, (_, n) => n * step_s);
  return times.map((time_s) => [time_s / total_s, timeCode(time_s, 0), 1 - time_s / total_s]);
}

// `point` is the recall and precision at the threshold, if any hit reaches that.
function drawCurves(canvas, curves, point) {
  const { context, width, height } = freshContext(canvas);
  const x = (recall) => 48 + recall * (width - 60);
  const y = (precision) => 8 + (1 - precision) * (height - 50);
  Object.assign(context, { font: CHART_FONT, textAlign: "center", textBaseline: "middle", lineWidth: 2 });
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    context.fillStyle = colours.line;
    context.fillRect(x(0), y(share), x(1) - x(0), 1);
    context.fillRect(x(share), y(1), 1, y(0) - y(1));
    context.fillStyle = colours.faint;
    context.fillText(share, x(share), y(0) + 12);
    context.fillText(share, x(0) - 17, y(share));
  }
  context.fillText("Recall", x(0.5), height - 12);
  context.save();
  context.rotate(-Math.PI / 2);
  context.fillText("Precision", -y(0.5), 7);
  context.restore();
  for (const { measure, points } of curves.toReversed()) {
    context.beginPath();
    if (points.length) context.moveTo(x(0), y(points[0][1]));
    for (const [recall, precision] of points) context.lineTo(x(recall), y(precision));
    context.strokeStyle = CURVE_COLOURS[measure];
    context.stroke();
  }
  if (!point) return;
  context.beginPath();
  context.arc(x(point[0]), y(point[1]), 5, 0, 2 * Math.PI);
  context.fillStyle = colours.hit;
  context.fill();
}
