// The list of hits, or of the film's labels. Only the rows in view exist, so its length costs nothing.

const ROW_HEIGHT = 32;
const SIGNS = { confirmed: "✓", rejected: "✕", hit: "•" };

const listLength = () => (editor.tab === "hits" ? data.hits.length : player.film.labels.length);
const currentRow = () =>
  editor.tab === "hits" ? (editor.hit ?? -1) : player.film.labels.findIndex((l) => l.id === editor.label?.id);
const openRow = (index) => (editor.tab === "hits" ? openHit(index) : openLabel(player.film, player.film.labels[index]));

function rowParts(index) {
  if (editor.tab === "labels") {
    const label = player.film.labels[index];
    return [label.verdict, player.film.times[label.keyframe], label.action, label.note];
  }
  const [hit, label] = [data.hits[index], labelOfHit(index)];
  const action = label?.action ?? hit.action;
  const name = films.length > 1 ? `${action} · ${films[hit.film].name}` : action;
  return [label?.verdict ?? "hit", hit.keyframe_s, name, scoreText(hit.score)];
}

function drawList() {
  if (!player.film) return;
  const { scrollTop, clientHeight } = $("list");
  const current = currentRow();
  const last = Math.min(Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT), listLength() - 1);
  const rows = range(Math.floor(scrollTop / ROW_HEIGHT), last).map((index) => {
    const [verdict, time_s, name, remark] = rowParts(index);
    const row = element("div", "row", element("span", verdict, SIGNS[verdict]), element("span", "", timeCode(time_s)));
    row.append(
      element("span", "clipped", name),
      element("span", editor.tab === "hits" ? "faint" : "faint clipped", remark),
    );
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.ariaCurrent = index === current;
    row.onpointerdown = () => enqueue(() => mayLeave() && openRow(index));
    return row;
  });
  $("rows").replaceChildren(...(rows.length ? rows : [element("p", "faint", "This film has no labels yet.")]));
}

function showList() {
  const { scrollTop, clientHeight } = $("list");
  $("rows").style.height = `${listLength() * ROW_HEIGHT}px`;
  const top = currentRow() * ROW_HEIGHT;
  const room = Math.min(2 * ROW_HEIGHT, clientHeight / 4);
  if (top >= 0) $("list").scrollTop = clamp(scrollTop, top + ROW_HEIGHT + room - clientHeight, top - room);
  drawList();

  const verdicts = data.hits.map((_, number) => labelOfHit(number)?.verdict);
  for (const bar of $("progress").children) {
    bar.style.width = `${(100 * verdicts.filter((verdict) => verdict === bar.className).length) / verdicts.length}%`;
  }
  $("hits-tab").hidden = $("progress").hidden = !data.hits.length;
  $("hits-tab").textContent = `Hits: ${verdicts.filter((verdict) => !verdict).length} left`;
  $("labels-tab").textContent = `Labels: ${player.film.labels.length}`;
  for (const tab of ["hits", "labels"]) $(`${tab}-tab`).ariaPressed = editor.tab === tab;
}

$("list").onscroll = drawList;
