// Two tracks under the picture: the frames nearby, and the whole film.

const NEAR_MARGIN_S = 2.5;
const near = { track: $("near"), from_s: 0, to_s: 0 };
const whole = { track: $("whole"), from_s: 0, to_s: 0 };
const shareOf = ({ from_s, to_s }, time_s) => (time_s - from_s) / (to_s - from_s);
const middleOf = (film, frame) => (film.times[frame] + film.times[frame + 1]) / 2;

function centreNearTrack(film, ...frames) {
  const times = frames.filter((frame) => frame !== null).map((frame) => film.times[frame]);
  near.from_s = Math.max(Math.min(...times) - NEAR_MARGIN_S, 0);
  near.to_s = Math.min(Math.max(Math.max(...times), near.from_s + NEAR_MARGIN_S) + NEAR_MARGIN_S, film.times.at(-1));
}

// Gives a function that fills a stretch of time, between two heights from 0 at the top to 1.
function painter(timeline) {
  const { context, width, height } = freshContext(timeline.track.firstChild);
  return (start_s, end_s, colour, top, bottom, least = 2) => {
    const left = Math.round(shareOf(timeline, start_s) * width);
    const right = Math.round(shareOf(timeline, end_s) * width);
    if (left > width || Math.max(left, right) < 0) return;
    context.fillStyle = colour;
    context.fillRect(left, top * height, Math.max(right - left, least), (bottom - top) * height);
  };
}

function drawTimelines() {
  const { film } = player;
  const { times } = film;
  const { first_frame: first, keyframe, last_frame: last } = editor.draft;
  whole.to_s = times.at(-1);
  const [paintNear, paintWhole] = [painter(near), painter(whole)];

  const [from, to] = [frameAt(film, near.from_s), frameAt(film, near.to_s)];
  if (to - from < near.track.clientWidth / 3)
    for (const n of range(from, to)) paintNear(times[n], 0, colours.line, 0, 0.2, 1);
  const colour = colours[editor.label?.verdict ?? "hit"];
  const marked = [first, keyframe, last].filter((frame) => frame !== null);
  if (marked.length) paintNear(times[marked[0]], times[marked.at(-1) + 1], `${colour}55`, 0.3, 0.75);
  if (keyframe !== null) paintNear(times[keyframe], times[keyframe + 1], colour, 0.2, 0.85, 3);

  for (let number = data.hits.length - 1; number >= 0; number--) {
    const { film: its, keyframe_s, score } = data.hits[number];
    const top = 0.8 - 0.7 * clamp(score, 0.08, 1);
    if (its === film.number) paintWhole(keyframe_s, 0, colours[labelOfHit(number)?.verdict ?? "hit"], top, 0.8);
  }
  for (const label of film.labels.filter(({ verdict }) => verdict === "confirmed")) {
    const span = [times[label.first_frame], times[label.last_frame + 1]];
    paintNear(...span, colours.confirmed, 0.88, 1);
    paintWhole(...span, colours.confirmed, data.hits.length ? 0.88 : 0.3, data.hits.length ? 1 : 0.7);
  }
}

function movePlayheads() {
  const time_s = middleOf(player.film, player.frame);
  if (!scrubbing && (time_s < near.from_s || time_s > near.to_s)) {
    centreNearTrack(player.film, player.frame);
    drawTimelines();
  }
  for (const timeline of [near, whole]) timeline.track.lastChild.style.left = `${100 * shareOf(timeline, time_s)}%`;
}

let scrubbing = false;
let scrubTarget = null; // only the pointer's latest place is gone to
for (const timeline of [near, whole]) {
  const { track } = timeline;
  const scrub = (event) => {
    const share = clamp((event.clientX - track.getBoundingClientRect().left) / track.clientWidth, 0, 1);
    scrubTarget = timeline.from_s + share * (timeline.to_s - timeline.from_s);
    enqueue(async () => {
      if (scrubTarget === null) return;
      const frame = frameAt(player.film, scrubTarget);
      scrubTarget = null;
      await (timeline === whole ? jumpTo(frame) : seek(player.film, frame));
    });
  };
  track.onpointerdown = (event) => {
    track.setPointerCapture(event.pointerId);
    scrubbing = timeline === near;
    scrub(event);
  };
  track.onpointermove = (event) => track.hasPointerCapture(event.pointerId) && scrub(event);
  track.onlostpointercapture = () => (scrubbing = false);
}
